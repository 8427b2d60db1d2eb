"""One call to a language model, through LiteLLM. Tries, records and budgets are the gateway's job."""

import asyncio
import base64
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from domain.llm.prompts import CHARACTERS_IN_TOKEN, CONTEXT_TOKENS, Completion, Price
from domain.text.normalisation import storable
from engines import providers

_UNFINISHED = {
    "length": "reached its limit on length before it had finished its reply",
    "content_filter": "withheld its reply, by the provider's content filter",
}


@dataclass(frozen=True)
class LanguageModel:
    """`name` is LiteLLM's, such as `openai/gpt-4o`. With no `key`, it reads the provider's own variable."""

    name: str
    url: str | None = None
    key: str | None = field(default=None, repr=False)
    seconds: float = 120
    is_local: bool = False
    context_tokens: int = CONTEXT_TOKENS
    """The context length to ask Ollama for. It cuts a prompt to its own short default in silence."""
    _refused: set[str] = field(default_factory=set, init=False, repr=False, compare=False)
    """The parameters that the model has turned out to refuse."""

    async def complete(
        self, system: str, user: str, png: bytes | None, reply: type[BaseModel], temperature: float = 0
    ) -> Completion:
        """Send one request, and return the reply. Raise `ProviderTrouble` if there is none."""
        content: list[dict[str, Any]] = [{"type": "text", "text": user}]
        if png:
            url = f"data:image/png;base64,{base64.b64encode(png).decode()}"
            content.append({"type": "image_url", "image_url": {"url": url}})
        messages = [{"role": "system", "content": system}, {"role": "user", "content": content}]
        if "temperature" not in self._refused:
            try:
                response = await self._send(messages, response_format=reply, temperature=temperature)
                return self._completion(response, system + user)
            except providers.Rejected as refusal:
                # LiteLLM leaves it out for the models that it knows, but not for a new or renamed one.
                if "temperature" not in refusal.cause.lower():
                    raise
                self._refused.add("temperature")
        return self._completion(await self._send(messages, response_format=reply), system + user)

    @property
    def _is_ollama(self) -> bool:
        return providers.provider_of(self.name) in providers.OLLAMA

    async def _send(self, messages: list[Any], **options: Any) -> Any:
        litellm = await asyncio.to_thread(providers.prepare, self.name)
        if self._is_ollama:
            options["num_ctx"] = self.context_tokens
        try:
            # LiteLLM's own limit is on silence, and so lets a reply trickle in for ever.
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
        except Exception as error:  # Its errors have no common base.
            raise providers.classify(error, self.key, self.seconds) from error

    def _completion(self, response: Any, prompt: str) -> Completion:
        choice = response.choices[0] if response.choices else None
        text = storable((choice and choice.message.content) or "")
        usage = getattr(response, "usage", None)
        # A server that reports no usage would otherwise never spend a budget.
        sent = getattr(usage, "prompt_tokens", 0) or len(prompt) // CHARACTERS_IN_TOKEN
        received = getattr(usage, "completion_tokens", 0) or len(text) // CHARACTERS_IN_TOKEN
        fault = _UNFINISHED.get(choice.finish_reason) if choice else None
        if self._is_ollama and sent + received >= self.context_tokens:
            fault = f"filled its context of {self.context_tokens:,} tokens (LEADLINE_MODEL_CONTEXT_TOKENS)"
        cost = None
        if price := listed_price(self.name):
            with suppress(Exception):  # LiteLLM's own sum allows for cached tokens and long prompts.
                cost = float(providers.load_litellm().completion_cost(completion_response=response))
            cost = cost or price.of(sent, received)
        return Completion(text, sent, received, cost, fault)


def listed_price(model: str) -> Price | None:
    """Return a model's price in LiteLLM's list. The list gives zero where it knows none."""
    listed = providers.listing(model)
    price = Price(*(1e6 * (listed.get(f"{way}_cost_per_token") or 0) for way in ("input", "output")))
    return price if any(price) else None
