"""Settings: from flags, then `LEADLINE_*` variables, then `.env`."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from domain.documents.content import OcrName
from domain.documents.jobs import LARGEST_FILE, MEGABYTE
from domain.figures.comparison import ASK_AT, LINK_AT
from domain.llm.prompts import CONTEXT_TOKENS
from domain.search.matches import DEFAULT_EMBEDDING_MODEL

_SCHEMES = {
    "database_url": ("postgresql", "postgres", "sqlite"),
    "broker_url": ("amqp", "amqps"),
    "index_url": ("http", "https"),
    "blob_url": ("s3", "file"),
}


def _cores() -> int:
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
    """The folder for rows, files and the search index."""
    database_url: SecretStr | None = None
    """PostgreSQL, in place of SQLite."""
    broker_url: SecretStr | None = None
    """RabbitMQ, in place of the broker in the process."""
    index_url: SecretStr | None = None
    """Weaviate, in place of the embedded index."""
    blob_url: SecretStr | None = None
    """S3 or a shared folder, for files."""
    otlp_url: str | None = None
    """An OpenTelemetry collector to send traces to."""
    admin_token: SecretStr | None = None
    """A token for all corpora. It is not stored, and stands for as long as it is set."""
    host: str = "127.0.0.1"
    """The address to listen on. Put a TLS proxy before any but loopback: Leadline speaks plain HTTP."""
    port: int = Field(8000, ge=0, le=65535)
    """The port. 0 takes any free one."""
    cors_origins: Annotated[list[str], NoDecode] = [
        "http://localhost:*",
        "http://127.0.0.1:*",
        "http://[::1]:*",
    ]
    """Other origins that browsers may call from. `:*` is any port, and `*` alone is any origin."""
    file_url_seconds: int = Field(3600, gt=0)
    """A file URL lasts at least this long, and at most twice as long, unless its access is withdrawn."""
    largest_file_mb: float = Field(LARGEST_FILE / MEGABYTE, gt=0)
    """A larger file becomes a FAILED document, and is not kept."""
    largest_response_mb: float = Field(64, gt=0)
    """The size limit of a GraphQL response, not counting its longest value."""
    operation_seconds: float = Field(60, gt=0)
    """The time limit on a query, on an event of a subscription, and on reading a mutation's result."""
    requests_per_second: float = Field(100, gt=0)
    """The rate limit of each token, on each server. A burst may use ten seconds' worth at once."""
    ocr_engine: OcrName = OcrName.RAPIDOCR
    """Or `doctr`."""
    link_at: float = Field(LINK_AT, gt=0, le=1)
    """The similarity from which two figures link."""
    ask_at: float = Field(ASK_AT, gt=0, le=1)
    """The similarity from which a person is asked."""
    review_critical: bool = False
    """`true` sends every critical figure to a person."""
    vision_model: str | None = None
    """A LiteLLM model that describes figures."""
    graph_model: str | None = None
    """A LiteLLM model that builds knowledge graphs."""
    parser_model: str | None = None
    """The name or folder of a spaCy model. By default, the best that is installed."""
    model_url: str | None = None
    """The language models' address, if it is not the provider's own."""
    model_key: SecretStr | None = None
    """Their key, if it is not in the provider's own variable."""
    model_is_local: bool = False
    """`true` says that they are not outside models, so they may be sent anything."""
    model_seconds: float = Field(120, gt=0)
    """The time limit on one call."""
    model_context_tokens: int = Field(CONTEXT_TOKENS, ge=2048)
    """The context length that Ollama is asked for."""
    model_concurrency: int = Field(4, ge=1)
    """Calls at once, for each worker."""
    embedding_model: str = Field(DEFAULT_EMBEDDING_MODEL, max_length=200)
    """Or `litellm:` and a provider's model. Changing it needs `reindex`."""
    embedding_url: str | None = None
    """The address of a `litellm:` embedding model."""
    embedding_key: SecretStr | None = None
    """Its key."""
    embedding_is_local: bool = False
    """`true` says that it is not an outside model, so it may be sent anything."""
    allow_private_urls: bool = False
    """`true` lets every MANAGER have private, loopback and link-local addresses fetched."""
    fetch_seconds: float = Field(300, gt=0)
    """The time limit on fetching one URL."""
    slots: int = Field(default_factory=_cores, ge=1)
    """Subprocesses for reading, OCR and embedding. By default, one for each core."""
    gpu: bool = False
    """`true` runs OCR and embedding on a GPU. It needs `onnxruntime-gpu` in place of `onnxruntime`."""
    step_seconds: float = Field(600, gt=0)
    """The time limit on one call in a subprocess, such as reading one page."""
    step_memory_mb: int = Field(4096, gt=0)
    """The memory limit of each subprocess."""
    lease_seconds: float = Field(15, gt=0)
    """How long a killed worker's steps wait before they are run again."""
    drain_seconds: float = Field(120, ge=0)
    """How long `worker` goes on with its steps after SIGTERM."""
    download_models: bool = True
    """`false` never fetches the embedding model."""
    log_level: Literal["debug", "info", "warning", "error"] = "warning"
    """`debug`, `info`, `warning` or `error`. The log goes to standard error."""
    log_format: Literal["text", "json"] = "text"
    """Or `json`."""

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()

    @field_validator(*_SCHEMES)
    @classmethod
    def _known_scheme(cls, url: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        schemes = _SCHEMES[info.field_name or ""]
        try:
            parts = urlsplit(url.get_secret_value()) if url else None
            hosts = parts.netloc.rpartition("@")[2].split(",") if parts else []  # PostgreSQL takes several.
            ports = [urlsplit(f"//{host}").port for host in hosts]
            is_usable = parts is None or (parts.scheme in schemes and 0 not in ports)
        except ValueError:  # Its message may quote the password.
            raise ValueError("it is not a URL. Percent-encode any odd character in its password") from None
        if not is_usable:
            raise ValueError(f"it must start with {' or '.join(f'{scheme}://' for scheme in schemes)}")
        return url

    @field_validator("ask_at")
    @classmethod
    def _below_link_at(cls, ask_at: float, info: ValidationInfo) -> float:
        if ask_at > info.data.get("link_at", 1):
            raise ValueError("it must not be above LEADLINE_LINK_AT")
        return ask_at

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _split(cls, origins: Any) -> Any:
        if isinstance(origins, str):
            return [origin.strip().rstrip("/") for origin in origins.split(",") if origin.strip()]
        return origins

    @field_validator("log_level", "log_format", "ocr_engine", mode="before")
    @classmethod
    def _lower(cls, word: Any) -> Any:
        return word.lower() if isinstance(word, str) else word

    @property
    def database(self) -> str | Path:
        return (
            self.database_url.get_secret_value() if self.database_url else self.data_dir / "leadline.sqlite"
        )

    @property
    def admin_secret(self) -> str | None:
        return self.admin_token.get_secret_value() if self.admin_token else None

    @property
    def store_name(self) -> str:
        """Where the rows are, without a password."""
        parts = urlsplit(str(self.database))
        return f"{parts.hostname}{parts.path}" if parts.scheme.startswith("postgres") else str(self.data_dir)
