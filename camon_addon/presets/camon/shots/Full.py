import bpy

shot = bpy.context.scene.camon.shots[bpy.context.scene.camon.active_shot]
main = shot.subjects[0]

shot.use_lens = True
shot.lens = 35
shot.may_mirror = True

main.size = 0.8
main.use_view = True
main.azimuth = 0.5236
main.elevation = 0.1396
main.view_weight = 0.3
