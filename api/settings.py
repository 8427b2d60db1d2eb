"""Settings: from flags, then `LEADLINE_*` variables, then `.env`."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from domain.content import OcrName
from domain.jobs import LARGEST_FILE, MEGABYTE
from domain.likeness import ASK_AT, LINK_AT
from domain.search import DEFAULT_EMBEDDING_MODEL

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
        env_prefix="LEADLINE_", env_file=".env", env_ignore_empty=True, extra="ignore"
    )

    data_dir: Path = Path("leadline-data")
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    index_url: SecretStr | None = None
    blob_url: SecretStr | None = None
    otlp_url: str | None = None
    admin_token: SecretStr | None = None
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    cors_origins: Annotated[list[str], NoDecode] = [
        "http://localhost:*",
        "http://127.0.0.1:*",
        "http://[::1]:*",
    ]
    file_url_seconds: int = Field(3600, gt=0)
    largest_file_mb: float = Field(LARGEST_FILE / MEGABYTE, gt=0)
    ocr_engine: OcrName = OcrName.RAPIDOCR
    link_at: float = Field(LINK_AT, gt=0, le=1)
    ask_at: float = Field(ASK_AT, gt=0, le=1)
    review_critical: bool = False
    vision_model: str | None = None
    graph_model: str | None = None
    parser_model: str | None = None
    model_url: str | None = None
    model_key: SecretStr | None = None
    model_is_local: bool = False
    model_seconds: float = Field(120, gt=0)
    model_concurrency: int = Field(4, ge=1)
    embedding_model: str = Field(DEFAULT_EMBEDDING_MODEL, max_length=200)
    embedding_url: str | None = None
    embedding_key: SecretStr | None = None
    embedding_is_local: bool = False
    allow_private_urls: bool = False
    fetch_seconds: float = Field(300, gt=0)
    slots: int = Field(default_factory=_cores, ge=1)
    step_seconds: float = Field(600, gt=0)
    step_memory_mb: int = Field(4096, gt=0)
    lease_seconds: float = Field(15, gt=0)
    drain_seconds: float = Field(120, ge=0)
    download_models: bool = True
    log_level: Literal["debug", "info", "warning", "error"] = "warning"
    log_format: Literal["text", "json"] = "text"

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
            is_usable = parts is None or (parts.scheme in schemes and parts.port != 0)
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
    def store_name(self) -> str:
        """Where the rows are, without a password."""
        parts = urlsplit(str(self.database))
        return f"{parts.hostname}{parts.path}" if parts.scheme.startswith("postgres") else str(self.data_dir)
