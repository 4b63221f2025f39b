import bpy

shot = bpy.context.scene.camon.shots[bpy.context.scene.camon.active_shot]
main = shot.subjects[0]

shot.use_lens = True
shot.lens = 24
shot.may_mirror = True
shot.use_group = True
shot.group_size = 0.35

main.use_size = False
