"""Loads LiteLLM, and classifies its errors as outages, misconfigurations or rejected requests."""

import os
import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from domain.text.normalisation import storable

OLLAMA = ("ollama", "ollama_chat")

_MAX_RETRY_AFTER_SECONDS = 300
_MAX_MESSAGE_CHARS = 300
# By provider: a module that LiteLLM imports only during a call, and the extra that installs it.
_OPTIONAL_PACKAGES = {
    **dict.fromkeys(("bedrock", "sagemaker", "sagemaker_chat"), ("boto3", "bedrock")),
    **dict.fromkeys(("vertex_ai", "vertex_ai_beta"), ("google.auth", "vertex")),
}
# Several providers report a bad key or account as a plain bad request, so only the message identifies it.
_BAD_KEY = re.compile(
    r"(invalid|incorrect|expired)[ _](x-)?api[ _-]?key"
    r"|api[ _-]?key[ _](is )?(not valid|invalid|expired|not found)"
    r"|security token included in the request is (invalid|expired)",
    re.IGNORECASE,
)
_ACCOUNT_FAULTS = {
    "has no credit left in its account": re.compile(
        r"credit balance is too low|insufficient[ _](quota|balance|credits?|funds)|billing[ _]hard[ _]limit"
        r"|(specified|workspace) API usage limits|spend(ing)?[ _]limit|budget has been exceeded",
        re.IGNORECASE,
    ),
    "is closed to this account": re.compile(
        r"(organi[sz]ation|account|workspace) (has been|is) "
        r"(disabled|restricted|suspended|deactivated|not active)"
        r"|location is not supported|enable billing|billing[ _]not[ _]active|use case details",
        re.IGNORECASE,
    ),
    "cannot be used": re.compile(
        r"LLM Provider NOT provided|api_key|model identifier is invalid|not a valid model|invalid[ _]model"
        r"|model[ _]decommissioned|on-demand throughput|does(n't| not) support (image|vision)"
        r"|only supported by certain models|not a multimodal model",
        re.IGNORECASE,
    ),
}


@dataclass
class ProviderError(Exception):
    """A failed request to a model provider.

    `cause` is worded to follow the model's name in a message, as in "did not answer within 120 seconds".
    """

    cause: str


@dataclass
class Outage(ProviderError):
    """A failure that may end by itself. `seconds` is the least time to wait before a retry."""

    seconds: float = 0


class Misconfigured(ProviderError):
    """A failure that every request will meet until a setting or an account is corrected."""


class Rejected(ProviderError):
    """A failure of this one request. Others may succeed."""


@cache
def load_litellm() -> ModuleType:
    """Import LiteLLM, configured not to download price lists or tokenizers, and not to read `.env`."""
    os.environ.update(
        LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_OFFLINE_MODE="true", LITELLM_MODE="PRODUCTION"
    )
    import litellm

    litellm.telemetry = False
    litellm.suppress_debug_info = True
    return litellm


def provider_of(model: str) -> str:
    """Return the provider's prefix of a model's name: "openai" for "openai/gpt-4o"."""
    return model.partition("/")[0]


def prepare(model: str) -> ModuleType:
    """Import and return the LiteLLM module, after checking that it can call this model's provider.

    Raise `Misconfigured` if the provider needs an optional package that is not installed.
    """
    if needed := _OPTIONAL_PACKAGES.get(provider_of(model)):
        module, extra = needed
        try:
            import_module(module)
        except ImportError:
            raise Misconfigured(f"needs the package {module}: install the extra `{extra}`") from None
    return load_litellm()


def model_info(model: str) -> dict[str, Any]:
    """Return the model's entry in LiteLLM's bundled list, or an empty dict if it has none."""
    litellm = load_litellm()
    try:
        # The plain `get_model_info` would ask an Ollama on localhost, or huggingface.co.
        return dict(litellm.utils.get_model_info_helper(model, catalog_only=True))
    except Exception:  # LiteLLM's errors have no common base.
        return {}


def classify(error: Exception, key: str | None, seconds: float) -> ProviderError:
    """Convert a LiteLLM error to a `ProviderError`, whose cause does not reveal the key.

    `seconds` is the time limit that the request had.
    """
    if isinstance(error, ProviderError):
        return error
    if isinstance(error, TimeoutError | load_litellm().Timeout):
        return Outage(f"did not answer within {seconds:g} seconds")
    status, message = getattr(error, "status_code", None), " ".join(storable(str(error)).split())
    # Providers quote part of the key in these messages, so they are not repeated.
    if status == 401 or _BAD_KEY.search(message):
        return Misconfigured(f"refused the key (HTTP {status})")
    redacted = (message.replace(key, "…") if key else message)[:_MAX_MESSAGE_CHARS]
    fault = next((fault for fault, pattern in _ACCOUNT_FAULTS.items() if pattern.search(message)), None)
    if status == 403:
        return Misconfigured(f"{fault or 'refused the key'} (HTTP 403)")
    if fault or status in (402, 404):
        return Misconfigured(f"{fault or 'cannot be used'} ({redacted})")
    if status == 429:
        return Outage("is over its rate limit (HTTP 429)", _retry_after(error))
    if status in (400, 413, 422):
        return Rejected(f"refused the request ({redacted})")
    return Outage(f"cannot be reached, or is out of order ({redacted})", _retry_after(error))


def _retry_after(error: Exception) -> float:
    """Return the seconds in the response's Retry-After header, up to a limit, or 0 if it gives none."""
    headers = getattr(error, "litellm_response_headers", None) or {}
    seconds = str(headers.get("retry-after", ""))
    return min(int(seconds), _MAX_RETRY_AFTER_SECONDS) if seconds.isdecimal() else 0
