import bpy

shot = bpy.context.scene.camon.shots[bpy.context.scene.camon.active_shot]
main = shot.subjects[0]

shot.use_lens = True
shot.lens = 24
shot.may_mirror = True

main.size = 0.75
main.use_view = True
main.azimuth = 0.3491
main.elevation = -0.2443
