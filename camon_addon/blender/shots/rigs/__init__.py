"""Reading and keying a camera through whatever carries it. `rig.py` is the one place that tells rigs apart."""
