"""Sends a request to an LLM, through LiteLLM. Retrying, logging and budgeting are left to the caller."""

import asyncio
import base64
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from domain.llm.prompts import CHARACTERS_PER_TOKEN, DEFAULT_CONTEXT_TOKENS, Completion, Price
from domain.text.normalisation import storable
from engines import providers

_UNFINISHED_REASONS = {
    "length": "reached its limit on length before it had finished its reply",
    "content_filter": "withheld its reply, by the provider's content filter",
}


@dataclass(frozen=True)
class LanguageModel:
    """An LLM, and the settings for calling it."""

    name: str
    """The model's name in LiteLLM, such as `openai/gpt-4o`."""
    url: str | None = None
    key: str | None = field(default=None, repr=False)
    """The API key. Without one, LiteLLM reads the provider's own environment variable."""
    seconds: float = 120
    """The time limit for one request."""
    is_local: bool = False
    context_tokens: int = DEFAULT_CONTEXT_TOKENS
    """The context length to request from Ollama, whose short default silently truncates prompts."""
    _rejected_parameters: set[str] = field(default_factory=set, init=False, repr=False, compare=False)
    """The parameters that the LLM has rejected, which later requests leave out."""

    async def complete(
        self, system: str, user: str, png: bytes | None, reply: type[BaseModel], temperature: float = 0
    ) -> Completion:
        """Send a prompt and an optional picture, asking for JSON in the schema of `reply`.

        The reply's text is returned without validation, and may be unfinished. Raise `ProviderError` if the
        request fails. If the LLM rejects the temperature, the request is sent once more without it.
        """
        content: list[dict[str, Any]] = [{"type": "text", "text": user}]
        if png:
            url = f"data:image/png;base64,{base64.b64encode(png).decode()}"
            content.append({"type": "image_url", "image_url": {"url": url}})
        messages = [{"role": "system", "content": system}, {"role": "user", "content": content}]
        if "temperature" not in self._rejected_parameters:
            try:
                response = await self._send(messages, response_format=reply, temperature=temperature)
                return self._to_completion(response, system + user)
            except providers.Rejected as refusal:
                # LiteLLM drops an unsupported temperature only for models it knows, not new or renamed ones.
                if "temperature" not in refusal.cause.lower():
                    raise
                self._rejected_parameters.add("temperature")
        return self._to_completion(await self._send(messages, response_format=reply), system + user)

    @property
    def _is_ollama(self) -> bool:
        return providers.provider_of(self.name) in providers.OLLAMA

    async def _send(self, messages: list[Any], **options: Any) -> Any:
        litellm = await asyncio.to_thread(providers.prepare, self.name)
        if self._is_ollama:
            options["num_ctx"] = self.context_tokens
        try:
            # LiteLLM's timeout applies only to silence, so a slow reply could go on for ever.
            async with asyncio.timeout(self.seconds):
                return await litellm.acompletion(
                    model=self.name,
                    messages=messages,
                    api_base=self.url,
                    api_key=self.key,
                    timeout=self.seconds,
                    num_retries=0,
                    max_retries=0,
                    drop_params=True,
                    **options,
                )
        except Exception as error:  # LiteLLM's errors have no common base.
            raise providers.classify(error, self.key, self.seconds) from error

    def _to_completion(self, response: Any, prompt: str) -> Completion:
        """Return a response's text, its token counts, its cost and any reason why it is unfinished."""
        choice = response.choices[0] if response.choices else None
        text = storable((choice and choice.message.content) or "")
        usage = getattr(response, "usage", None)
        # Estimate the tokens if the server reports no usage, or its requests would not count in a budget.
        sent = getattr(usage, "prompt_tokens", 0) or len(prompt) // CHARACTERS_PER_TOKEN
        received = getattr(usage, "completion_tokens", 0) or len(text) // CHARACTERS_PER_TOKEN
        fault = _UNFINISHED_REASONS.get(choice.finish_reason) if choice else None
        if self._is_ollama and sent + received >= self.context_tokens:
            fault = f"filled its context of {self.context_tokens:,} tokens (LEADLINE_MODEL_CONTEXT_TOKENS)"
        cost = None
        if price := listed_price(self.name):
            with suppress(Exception):  # LiteLLM's own sum allows for cached tokens and long prompts.
                cost = float(providers.load_litellm().completion_cost(completion_response=response))
            cost = cost or price.of(sent, received)
        return Completion(text, sent, received, cost, fault)


def listed_price(model: str) -> Price | None:
    """Return a model's price from LiteLLM's list, or None if the model is unlisted or listed at zero."""
    listed = providers.model_info(model)
    price = Price(
        *(1e6 * (listed.get(f"{direction}_cost_per_token") or 0) for direction in ("input", "output"))
    )
    return price if any(price) else None
