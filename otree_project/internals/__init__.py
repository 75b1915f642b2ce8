"""Every use of oTree beyond `otree.api`, behind plain names. Review this folder before changing its version.

`inventory` lists what is relied on, and the server does not start if any of it is missing.
"""
