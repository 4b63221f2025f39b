import bpy

shot = bpy.context.scene.camon.shots[bpy.context.scene.camon.active_shot]
main = shot.subjects[0]
other = shot.subjects[-1]

shot.motion = "STATIC"
shot.use_lens = True
shot.lens = 50
shot.may_mirror = True

main.part = "HEAD"
main.anchor = "EYES"
main.use_size = False
main.use_position = True
main.position = (0.38, 0.66)

other.part = "HEAD"
other.anchor = "EYES"
other.use_visibility = False
other.size = 0.62
other.use_view = True
other.azimuth = 2.7053
other.elevation = 0.0698
other.view_weight = 0.1
other.use_position = True
other.position = (0.86, 0.58)
