"""Where other people's code runs, and who trusts whom.

    judge (trusted)            warm parent (trusted, holds no secret)     sandbox (untrusted)
    forked.py, watch.py  --->  parent.py: imports libraries, then forks -->  the notebook's kernel
           ^                                                                    |
           +------------------- plain data: channel.py, wire.py ----------------+

The warm parent is a new interpreter that never sees a test or a submission, because every sandbox
inherits its memory. Where the kernel allows, it gives itself a private view of the machine
(namespaces.py). Each child then confines itself (confine.py) before it reads its first message.
From then on the child is the student's, who may replace any of our code in it. So whatever it says
is believed only where a lie could do no more than a different answer would.
"""
