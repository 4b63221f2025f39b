import bpy

shot = bpy.context.scene.camon.shots[bpy.context.scene.camon.active_shot]
main = shot.subjects[0]
other = shot.subjects[-1]

shot.motion = "STATIC"
shot.use_lens = True
shot.lens = 40
shot.may_mirror = True
shot.use_group = True
shot.group_size = 0.72

main.part = "UPPER"
main.use_size = False
main.use_view = True
main.azimuth = 1.309
main.elevation = 0.1396
main.view_weight = 0.5

other.part = "UPPER"
other.use_size = False
