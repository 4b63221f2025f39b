"""Reading from materials how much they hide: alpha, glass and Backface Culling."""
