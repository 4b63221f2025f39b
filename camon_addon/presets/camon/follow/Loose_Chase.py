import bpy

shot = bpy.context.scene.camon.shots[bpy.context.scene.camon.active_shot]
follow = shot.follow

follow.height_weight = 1
follow.distance_weight = 0.5
follow.orientation_weight = 0.6
follow.coherence_weight = 1.5
follow.visibility_weight = 1.2
follow.coherence = 0.1
