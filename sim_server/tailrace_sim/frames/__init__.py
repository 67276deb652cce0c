"""Getting frames drawn and delivered.

`workers` and `worker_link` reach the render workers. A `reel` is one run of pictures, which all
who see the same share through `reels`. A `feed` takes one Watch stream's pictures from a reel, and
an `adaptive_feed` picks its reel by what its `pacer` finds that the viewer can take.
"""
