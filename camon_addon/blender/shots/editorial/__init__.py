"""Handing a sequence to an editor: as a playblast, as OpenTimelineIO, or as strips in the sequencer."""
