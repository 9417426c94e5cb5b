"""Where other people's code runs, and who trusts whom.

    judge (trusted)          warm parent (trusted, holds no secret)       sandbox (untrusted)
    host.py, watch.py  --->  parent.py: imports libraries, then forks -->  guest.py
           ^                                                                  |
           +------------------- plain data: peer.py, wire.py -----------------+

The warm parent is a fresh interpreter that never sees a test or a submission, because every
sandbox inherits its memory. Each child confines itself (confine.py) before it reads its first
message. From then on it is the student's: guest.py is a convenience that the student may replace,
so the judge believes nothing it says except as the value that the student's code produced.
"""
