"""Sends spans to an OpenTelemetry collector that the user has named."""

from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from actors.runtime.tracing import Tracer

_HEADERS = TraceContextTextMapPropagator()


class OtlpTracer(Tracer):
    def __init__(self, url: str) -> None:
        self._provider = TracerProvider(resource=Resource.create({"service.name": "leadline"}))
        exporter = OTLPSpanExporter(f"{url.rstrip('/').removesuffix('/v1/traces')}/v1/traces")
        self._provider.add_span_processor(BatchSpanProcessor(exporter))
        self._tracer = self._provider.get_tracer("leadline")

    @contextmanager
    def record(self, name: str, parent: str | None, attributes: dict[str, str | int]) -> Iterator[str | None]:
        named = {f"leadline.{key}": value for key, value in attributes.items()}
        context = _HEADERS.extract({"traceparent": parent or ""})
        # An exception's message may quote a document, so only its type is told.
        with self._tracer.start_as_current_span(
            name, context, attributes=named, record_exception=False, set_status_on_exception=False
        ) as span:
            own: dict[str, str] = {}
            _HEADERS.inject(own)
            try:
                yield own.get("traceparent")
            except Exception as error:
                span.set_status(StatusCode.ERROR, type(error).__name__)
                raise

    def close(self) -> None:
        self._provider.shutdown()
