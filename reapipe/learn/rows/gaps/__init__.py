"""What became of the rows between two captures, when nothing was recorded.

`splitting` first gives each capture rows of its own, so that no call is held to what another capture shows. Once it is
known which of those were made and deleted, `bridging` joins again the ones that a gap left alone.
"""
