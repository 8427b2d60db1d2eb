"""The settings, read from command-line flags, then `LEADLINE_*` variables, then `.env`.

Each field's docstring is its description in docs/reference.md.
"""

import os
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from domain.documents.content import OcrName
from domain.documents.jobs import MAX_FILE_BYTES, MEGABYTE
from domain.figures.comparison import MIN_LINK_SIMILARITY, MIN_REVIEW_SIMILARITY
from domain.llm.prompts import DEFAULT_CONTEXT_TOKENS
from domain.search.matches import DEFAULT_EMBEDDING_MODEL

_URL_SCHEMES = {
    "database_url": ("postgresql", "postgres", "sqlite"),
    "broker_url": ("amqp", "amqps"),
    "index_url": ("http", "https"),
    "blob_url": ("s3", "file"),
}


def _core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="LEADLINE_",
        env_file=".env",
        env_ignore_empty=True,
        extra="ignore",
        use_attribute_docstrings=True,
    )

    data_dir: Path = Path("leadline-data")
    """The folder that holds the database, files and search index, unless they are on servers."""
    database_url: SecretStr | None = None
    """The `postgresql://` URL of a database to use in place of SQLite."""
    broker_url: SecretStr | None = None
    """The `amqp://` URL of a RabbitMQ server to use in place of the in-process message broker."""
    index_url: SecretStr | None = None
    """The `http://` URL of a Weaviate server to use in place of the embedded search index."""
    blob_url: SecretStr | None = None
    """The `s3://` URL of a bucket, or the `file://` URL of a shared folder, to keep files in."""
    otlp_url: str | None = None
    """The URL of an OpenTelemetry collector to send traces to. It needs the extra `tracing`."""
    admin_token: SecretStr | None = None
    """An access token that is ADMIN in every corpus. It is not stored, and is valid while it is set."""
    host: str = "127.0.0.1"
    """The address to listen on. Leadline speaks plain HTTP, so use a TLS proxy unless this is loopback."""
    port: int = Field(8000, ge=0, le=65535)
    """The port to listen on. 0 picks any free port."""
    cors_origins: Annotated[list[str], NoDecode] = [
        "http://localhost:*",
        "http://127.0.0.1:*",
        "http://[::1]:*",
    ]
    """Other origins that browsers may call from, comma-separated. `:*` is any port; `*` is any origin."""
    file_url_seconds: int = Field(3600, gt=0)
    """The minimum lifetime of a signed file URL; the maximum is twice this. Revoking access ends it early."""
    largest_file_mb: float = Field(MAX_FILE_BYTES / MEGABYTE, gt=0)
    """The size limit of an ingested file. A larger one becomes a FAILED document, and is not kept."""
    largest_response_mb: float = Field(64, gt=0)
    """The size limit of a GraphQL response, not counting its longest value."""
    operation_seconds: float = Field(60, gt=0)
    """The time limit on a query, on one event of a subscription, and on reading a mutation's result."""
    requests_per_second: float = Field(100, gt=0)
    """The rate limit of each access token, on each server. A burst may use ten seconds' worth at once."""
    ocr_engine: OcrName = OcrName.RAPIDOCR
    """The OCR engine: `rapidocr`, or `doctr`, which needs the extra `doctr`."""
    link_at: float = Field(MIN_LINK_SIMILARITY, gt=0, le=1)
    """The similarity, from 0 to 1, at or above which two figures are linked as duplicates automatically."""
    ask_at: float = Field(MIN_REVIEW_SIMILARITY, gt=0, le=1)
    """The similarity at or above which a person is asked whether two figures are duplicates."""
    review_critical: bool = False
    """`true` makes a person approve the description of every critical figure."""
    vision_model: str | None = None
    """The language model that describes figures, by its LiteLLM name, such as `openai/gpt-4o`."""
    graph_model: str | None = None
    """The language model that builds knowledge graphs, by its LiteLLM name. If unset, spaCy builds them."""
    parser_model: str | None = None
    """The name or folder of the spaCy model for knowledge graphs. By default, the best one installed."""
    model_url: str | None = None
    """The URL of the vision and graph models, if it is not their provider's default."""
    model_key: SecretStr | None = None
    """The API key of the vision and graph models, if it is not in their provider's own variable."""
    model_is_local: bool = False
    """`true` declares the vision and graph models local, so even confidential documents are sent to them."""
    model_seconds: float = Field(120, gt=0)
    """The time limit on one call to a language model, or to a `litellm:` embedding model."""
    model_context_tokens: int = Field(DEFAULT_CONTEXT_TOKENS, ge=2048)
    """The context length, in tokens, to request for a language model that Ollama serves."""
    model_concurrency: int = Field(4, ge=1)
    """How many calls to language models each worker makes at once."""
    embedding_model: str = Field(DEFAULT_EMBEDDING_MODEL, max_length=200)
    """The embedding model: a local one, or `litellm:` and a provider's. After a change, run `reindex`."""
    embedding_url: str | None = None
    """The URL of a `litellm:` embedding model, if it is not its provider's default."""
    embedding_key: SecretStr | None = None
    """The API key of a `litellm:` embedding model."""
    embedding_is_local: bool = False
    """`true` declares a `litellm:` embedding model local, so even confidential documents are sent to it."""
    allow_private_urls: bool = False
    """`true` lets any MANAGER ingest URLs at private, loopback and link-local addresses."""
    fetch_seconds: float = Field(300, gt=0)
    """The time limit on downloading one document from a URL."""
    slots: int = Field(default_factory=_core_count, ge=1)
    """The number of subprocesses for parsing, OCR and embedding. By default, one for each core."""
    gpu: bool = False
    """`true` runs OCR and embedding on a GPU. It needs `onnxruntime-gpu` in place of `onnxruntime`."""
    step_seconds: float = Field(600, gt=0)
    """The time limit on one call in a subprocess, such as reading one page."""
    step_memory_mb: int = Field(4096, gt=0)
    """The memory limit of each subprocess."""
    lease_seconds: float = Field(15, gt=0)
    """How long after a worker is killed its unfinished steps are run again."""
    drain_seconds: float = Field(120, ge=0)
    """How long `leadline worker` may take to finish its running steps after SIGTERM."""
    download_models: bool = True
    """`false` stops Leadline from downloading the embedding model automatically."""
    log_level: Literal["debug", "info", "warning", "error"] = "warning"
    """The lowest level to log: `debug`, `info`, `warning` or `error`. The log goes to standard error."""
    log_format: Literal["text", "json"] = "text"
    """The format of the log: `text` or `json`."""

    @field_validator("data_dir")
    @classmethod
    def _make_absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()

    @field_validator(*_URL_SCHEMES)
    @classmethod
    def _check_url(cls, url: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        """Reject a URL that is malformed or has the wrong scheme, without quoting it in the error."""
        schemes = _URL_SCHEMES[info.field_name or ""]
        try:
            parts = urlsplit(url.get_secret_value()) if url else None
            # A PostgreSQL URL may list several hosts.
            hosts = parts.netloc.rpartition("@")[2].split(",") if parts else []
            ports = [urlsplit(f"//{host}").port for host in hosts]
            is_usable = parts is None or (parts.scheme in schemes and 0 not in ports)
        except ValueError:  # The original message may quote the password.
            raise ValueError("it is not a URL. Percent-encode any odd character in its password") from None
        if not is_usable:
            raise ValueError(f"it must start with {' or '.join(f'{scheme}://' for scheme in schemes)}")
        return url

    @field_validator("ask_at")
    @classmethod
    def _check_not_above_link_at(cls, ask_at: float, info: ValidationInfo) -> float:
        if ask_at > info.data.get("link_at", 1):
            raise ValueError("it must not be above LEADLINE_LINK_AT")
        return ask_at

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _split_origins(cls, origins: Any) -> Any:
        if isinstance(origins, str):
            return [origin.strip().rstrip("/") for origin in origins.split(",") if origin.strip()]
        return origins

    @field_validator("log_level", "log_format", "ocr_engine", mode="before")
    @classmethod
    def _lowercase(cls, word: Any) -> Any:
        return word.lower() if isinstance(word, str) else word

    @property
    def database(self) -> str | Path:
        """The database's URL if one is set, or else the path of the SQLite file in the data folder."""
        return (
            self.database_url.get_secret_value() if self.database_url else self.data_dir / "leadline.sqlite"
        )

    @property
    def admin_secret(self) -> str | None:
        """The admin token as plain text, or None if it is not set."""
        return self.admin_token.get_secret_value() if self.admin_token else None

    @property
    def store_name(self) -> str:
        """The name by which messages refer to the store. It never includes a password.

        It is the PostgreSQL host and database, or else the data folder's path.
        """
        parts = urlsplit(str(self.database))
        return f"{parts.hostname}{parts.path}" if parts.scheme.startswith("postgres") else str(self.data_dir)
