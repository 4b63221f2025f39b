import bpy

shot = bpy.context.scene.camon.shots[bpy.context.scene.camon.active_shot]
follow = shot.follow

follow.height_weight = 0.7
follow.distance_weight = 0.8
follow.orientation_weight = 0.25
follow.coherence_weight = 2.5
follow.visibility_weight = 1
follow.coherence = 0.2
