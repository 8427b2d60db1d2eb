"""The code that reads and analyses documents: it takes files, text or pictures, and returns plain values.

An engine knows nothing of the database or of a document's state, so each can be run alone.

Reading files:

- `formats`: detects a file's type, and reads TXT, DOCX, HTML and XML.
- `pdf`: reads the pages of a PDF, and cuts out their pictures.
- `ocr`: recognises text in pictures.
- `proofreading`: chooses among OCR's readings of a word, and measures the doubt that is left.
- `layout`: puts lines in reading order, and joins pages into one text with blocks and cites.
- `figures`: finds, reads and compares figures.
- `embedded_files`: extracts the files in a PDF, and reports those that cannot be read.
- `fetching`: downloads a file from a URL.

Analysing text:

- `segments`: cuts a document's text into chunks, blocks and sentences. Start here to follow a text through.
- `sentences`: splits patent and legal prose into sentences.
- `quotations`: finds a quotation in a text.
- `legends`: finds confidentiality legends.
- `parsing`: extracts events and their roles from sentences, with spaCy.

Running models:

- `embedding`: the embedder interface, and the embedder that runs locally.
- `remote_embedding`: an embedder that calls a provider.
- `llm`: sends a request to an LLM.
- `providers`: loads LiteLLM, and classifies its errors.
- `runtime`: opens ONNX models.

Reporting:

- `reports`: writes provenance reports, claim charts and knowledge graphs as files.
- `versions`: lists the versions of the libraries that a result depends on.
"""

import os

# Native libraries read these once, as they load. Parallelism is by process, so each gets one thread.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
