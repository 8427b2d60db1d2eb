"""Loads LiteLLM, and tells what kind of trouble each of its errors is."""

import os
import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from domain.text.normalisation import storable

OLLAMA = ("ollama", "ollama_chat")

_LONGEST_WAIT_SECONDS = 300
_LONGEST_QUOTATION = 300
# By provider: a module that LiteLLM imports only when it is called, and the extra that brings it.
_PACKAGES = {
    **dict.fromkeys(("bedrock", "sagemaker", "sagemaker_chat"), ("boto3", "bedrock")),
    **dict.fromkeys(("vertex_ai", "vertex_ai_beta"), ("google.auth", "vertex")),
}
# Several providers report a fault of the key or the account as a bad request, with no code to tell it by.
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
class ProviderTrouble(Exception):
    """`cause` completes a sentence that starts with the model's name."""

    cause: str


@dataclass
class Outage(ProviderTrouble):
    """It may pass by itself, after at least `seconds`."""

    seconds: float = 0


class Misconfigured(ProviderTrouble):
    """No request will succeed until a setting or an account is put right."""


class Rejected(ProviderTrouble):
    """This request will not succeed, though others may."""


@cache
def load_litellm() -> ModuleType:
    """Import LiteLLM, having told it not to download its price lists and tokenizers, nor to read `.env`."""
    os.environ.update(
        LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_OFFLINE_MODE="true", LITELLM_MODE="PRODUCTION"
    )
    import litellm

    litellm.telemetry = False
    litellm.suppress_debug_info = True
    return litellm


def provider_of(model: str) -> str:
    """Return the prefix that names a model's provider."""
    return model.partition("/")[0]


def prepare(model: str) -> ModuleType:
    """Return LiteLLM, ready to call this model, or raise `Misconfigured` if it lacks a package."""
    if needed := _PACKAGES.get(provider_of(model)):
        module, extra = needed
        try:
            import_module(module)
        except ImportError:
            raise Misconfigured(f"needs the package {module}: install the extra `{extra}`") from None
    return load_litellm()


def listing(model: str) -> dict[str, Any]:
    """Return what LiteLLM's bundled list says of a model, which is nothing for one that it lacks."""
    litellm = load_litellm()
    try:
        # The plain `get_model_info` would ask an Ollama on localhost, or huggingface.co.
        return dict(litellm.utils.get_model_info_helper(model, catalog_only=True))
    except Exception:  # Its errors have no common base.
        return {}


def classify(error: Exception, key: str | None, seconds: float) -> ProviderTrouble:
    """Return the trouble that an error of LiteLLM's stands for, with no part of the key in its cause."""
    if isinstance(error, ProviderTrouble):
        return error
    if isinstance(error, TimeoutError | load_litellm().Timeout):
        return Outage(f"did not answer within {seconds:g} seconds")
    status, message = getattr(error, "status_code", None), " ".join(storable(str(error)).split())
    # Providers quote part of the key in these messages, so they are not repeated.
    if status == 401 or _BAD_KEY.search(message):
        return Misconfigured(f"refused the key (HTTP {status})")
    said = (message.replace(key, "…") if key else message)[:_LONGEST_QUOTATION]
    fault = next((fault for fault, pattern in _ACCOUNT_FAULTS.items() if pattern.search(message)), None)
    if status == 403:
        return Misconfigured(f"{fault or 'refused the key'} (HTTP 403)")
    if fault or status in (402, 404):
        return Misconfigured(f"{fault or 'cannot be used'} ({said})")
    if status == 429:
        return Outage("is over its rate limit (HTTP 429)", _retry_after(error))
    if status in (400, 413, 422):
        return Rejected(f"refused the request ({said})")
    return Outage(f"cannot be reached, or is out of order ({said})", _retry_after(error))


def _retry_after(error: Exception) -> float:
    headers = getattr(error, "litellm_response_headers", None) or {}
    seconds = str(headers.get("retry-after", ""))
    return min(int(seconds), _LONGEST_WAIT_SECONDS) if seconds.isdecimal() else 0
