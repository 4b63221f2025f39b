import bpy

shot = bpy.context.scene.camon.shots[bpy.context.scene.camon.active_shot]
main = shot.subjects[0]
other = shot.subjects[-1]

shot.motion = "STATIC"
shot.use_lens = True
shot.lens = 70
shot.may_mirror = True

main.part = "HEAD"
main.anchor = "EYES"
main.size = 0.52
main.use_view = True
main.azimuth = 0.5236
main.elevation = 0.0524
main.view_weight = 0.3
main.use_position = True
main.position = (0.6, 0.62)

other.weight = 0
