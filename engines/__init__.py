"""Bytes in, values out. Engines know nothing of states or tables, so each can be run alone."""

import os

# Native libraries read these once, as they load. Work is shared out by process, so each gets one thread.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
