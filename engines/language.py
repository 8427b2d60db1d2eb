"""One call to a language model, through LiteLLM. Tries, records and budgets are the gateway's job."""

import asyncio
import base64
import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from types import ModuleType
from typing import Any

from pydantic import BaseModel

from domain.prompts import Completion
from domain.text import storable

_LONGEST_WAIT_SECONDS = 300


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


@dataclass(frozen=True)
class LanguageModel:
    """`name` is LiteLLM's, such as `openai/gpt-4o`. With no `key`, it reads the provider's own variable."""

    name: str
    url: str | None = None
    key: str | None = field(default=None, repr=False)
    seconds: float = 120
    is_local: bool = False

    async def complete(
        self, system: str, user: str, png: bytes | None, reply: type[BaseModel], temperature: float = 0
    ) -> Completion:
        litellm = await asyncio.to_thread(load_litellm)
        content: list[dict[str, Any]] = [{"type": "text", "text": user}]
        if png:
            url = f"data:image/png;base64,{base64.b64encode(png).decode()}"
            content.append({"type": "image_url", "image_url": {"url": url}})
        try:
            # LiteLLM's own limit is on silence, and so lets a reply trickle in for ever.
            async with asyncio.timeout(self.seconds):
                response = await litellm.acompletion(
                    model=self.name,
                    messages=[{"role": "system", "content": system}, {"role": "user", "content": content}],
                    response_format=reply,
                    temperature=temperature,
                    api_base=self.url,
                    api_key=self.key,
                    timeout=self.seconds,
                    num_retries=0,
                    max_retries=0,
                    drop_params=True,
                )
        except Exception as error:  # Its errors have no common base.
            raise self.trouble(litellm, error) from error
        return _completion(litellm, response)

    def trouble(self, litellm: ModuleType, error: Exception) -> ProviderTrouble:
        if isinstance(error, TimeoutError | litellm.Timeout):
            return Outage(f"did not answer within {self.seconds:g} seconds")
        status = getattr(error, "status_code", None)
        if status in (401, 403):  # Providers quote part of the key in this message, so it is not repeated.
            return Misconfigured(f"refused the key (HTTP {status})")
        said = " ".join(storable(str(error)).split())
        said = (said.replace(self.key, "…") if self.key else said)[:300]
        if status in (402, 404) or "LLM Provider NOT provided" in said or "api_key" in said:
            return Misconfigured(f"cannot be used ({said})")
        if status == 429:
            return Outage("is over its rate limit (HTTP 429)", _retry_after(error))
        if status in (400, 413, 422):
            return Rejected(f"refused the request ({said})")
        return Outage(f"cannot be reached, or is out of order ({said})", _retry_after(error))


@cache
def load_litellm() -> ModuleType:
    """Unless told otherwise before it loads, it downloads a price list and reads `.env`."""
    os.environ.update(
        LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_OFFLINE_MODE="true", LITELLM_MODE="PRODUCTION"
    )
    import litellm

    litellm.telemetry = False
    litellm.suppress_debug_info = True
    return litellm


def price_of(model: str, prompt_tokens: int, completion_tokens: int) -> float | None:
    """In dollars. None for a model that is not in LiteLLM's price list."""
    with suppress(Exception):
        return float(sum(load_litellm().cost_per_token(model, prompt_tokens, completion_tokens))) or None
    return None


def _completion(litellm: ModuleType, response: Any) -> Completion:
    cost = None
    with suppress(Exception):  # It raises a bare Exception for a model that is not in its price list.
        cost = float(litellm.completion_cost(completion_response=response)) or None
    usage = getattr(response, "usage", None)
    return Completion(
        storable((response.choices[0].message.content or "") if response.choices else ""),
        getattr(usage, "prompt_tokens", 0) or 0,
        getattr(usage, "completion_tokens", 0) or 0,
        cost,
    )


def _retry_after(error: Exception) -> float:
    headers = getattr(error, "litellm_response_headers", None) or {}
    seconds = str(headers.get("retry-after", ""))
    return min(int(seconds), _LONGEST_WAIT_SECONDS) if seconds.isdecimal() else 0
