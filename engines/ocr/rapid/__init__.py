"""The default OCR engine: RapidOCR's text detector and recogniser, run with ONNX Runtime.

Start at `engine`. It finds the models with `model_files`, speeds up the recogniser with `optimiser`, and
turns the recogniser's output into characters with `decoder`.
"""
