"""Sends tracing spans to the OpenTelemetry collector that `LEADLINE_OTLP_URL` names."""

from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from actors.runtime.tracing import Tracer

_PROPAGATOR = TraceContextTextMapPropagator()


class OtlpTracer(Tracer):
    """A tracer that exports its spans in batches, by OTLP over HTTP."""

    def __init__(self, url: str) -> None:
        self._provider = TracerProvider(resource=Resource.create({"service.name": "leadline"}))
        exporter = OTLPSpanExporter(f"{url.rstrip('/').removesuffix('/v1/traces')}/v1/traces")
        self._provider.add_span_processor(BatchSpanProcessor(exporter))
        self._tracer = self._provider.get_tracer("leadline")

    @contextmanager
    def record(self, name: str, parent: str | None, attributes: dict[str, str | int]) -> Iterator[str | None]:
        """Record the block as a span under `parent`, and yield the new span's W3C `traceparent`."""
        prefixed = {f"leadline.{key}": value for key, value in attributes.items()}
        context = _PROPAGATOR.extract({"traceparent": parent or ""})
        # An exception's message may quote a document, so only its type is recorded.
        with self._tracer.start_as_current_span(
            name, context, attributes=prefixed, record_exception=False, set_status_on_exception=False
        ) as span:
            headers: dict[str, str] = {}
            _PROPAGATOR.inject(headers)
            try:
                yield headers.get("traceparent")
            except Exception as error:
                span.set_status(StatusCode.ERROR, type(error).__name__)
                raise

    def close(self) -> None:
        self._provider.shutdown()
