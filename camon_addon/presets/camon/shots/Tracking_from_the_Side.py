import bpy

shot = bpy.context.scene.camon.shots[bpy.context.scene.camon.active_shot]
main = shot.subjects[0]

shot.use_lens = True
shot.lens = 35
shot.may_mirror = True

main.size = 0.65
main.use_view = True
main.azimuth = 1.5708
main.elevation = 0.1047
main.use_position = True
main.position = (0.6, 0.5)
