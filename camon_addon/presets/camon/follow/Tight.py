import bpy

shot = bpy.context.scene.camon.shots[bpy.context.scene.camon.active_shot]
follow = shot.follow

follow.height_weight = 2
follow.distance_weight = 2.5
follow.orientation_weight = 2.5
follow.coherence_weight = 0.4
follow.visibility_weight = 2
follow.coherence = 0.02
