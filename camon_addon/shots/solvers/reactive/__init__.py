"""The reactive solver of Burelli and Yannakakis, which works frame by frame."""
