"""Making estimator classes, with their signatures and docstrings, from the method catalogue."""

import inspect
import json
import re
from typing import Any, ClassVar

from . import _core
from ._classifier import BaseClassifier
from ._coding import Labels
from ._containers import Container
from ._core import InputError
from ._sampler import BaseSampler, Plan, class_targets
from ._settings import Recipe, as_json
from ._translation import REQUIRED, Parameter, Settings, is_same

CATALOGUE = {method["name"]: method for method in json.loads(_core.catalogue()) if method["kind"] != "filter"}

STRATEGY = Parameter(
    "sampling_strategy",
    "auto",
    remark="The classes to resample and their sizes, as in imbalanced-learn: a word, a ratio, a dict or a function; "
    "for a cleaner, a word or a list of classes.",
)
RANDOM_STATE = Parameter("random_state", None, remark="Every random choice follows from it.")
N_JOBS = Parameter("n_jobs", None, remark="The number of threads. None is one per core.", annotation="int | None")
SCALE = Parameter(
    "scale", "standard", remark="How numbers are scaled meanwhile: standard, minmax, robust or none.", annotation="str"
)
DEVICE = Parameter("device", "auto", remark='Where networks train: "cpu", or a GPU such as "cuda:0".', annotation="str")


class FromCatalogue:
    """An estimator that is one of the library's methods."""

    _method: ClassVar[str]
    _parameters: ClassVar[list[Parameter]]

    def _settings(self) -> Settings:
        settings: Settings = {}
        for parameter in self._parameters:
            value = getattr(self, parameter.name)
            try:
                settings |= parameter.settings(value)
            except InputError as error:
                raise InputError(f"{type(self).__name__} cannot take {parameter.name}={value!r}: {error}") from None
        return settings

    def _explained(self, message: str) -> str:
        name_of = {parameter.sets: parameter.name for parameter in self._parameters}
        message = re.sub(r"`(\w+)`", lambda word: f"`{name_of.get(word[1], word[1])}`", message)
        # The entry that the library quotes is not the user's own.
        message = re.sub(rf"^--\w+ '.*}}': |^{self._method}\(.*?\)(:| on the array:)? ", "", message)
        return f"{type(self).__name__}: {message}"


class CatalogueSampler(FromCatalogue, BaseSampler):
    def _plan(self, container: Container, labels: Labels) -> Plan:
        settings = self._settings()
        if hasattr(self, "sampling_strategy"):
            settings |= self._aim(labels)
        scale, device = getattr(self, "scale", "none"), getattr(self, "device", "auto")
        return Plan({self._method: settings}, scale=scale, device=device, picks_rows=self._has_sample_indices)

    def _aim(self, labels: Labels) -> Settings:
        """The settings that `sampling_strategy` stands for."""
        targets = class_targets(self.sampling_strategy, self._sampling_type, labels)
        # For an over-sampler, imbalanced-learn gives the rows that are added.
        before = labels.sizes if self._sampling_type == "over-sampling" else [0] * len(labels.sizes)
        self.sampling_strategy_ = {labels.classes[c]: size - before[c] for c, size in targets.items()}
        if self._sampling_type == "clean-sampling":
            return cleaning_settings(self.sampling_strategy, labels)
        return {"counts": {name: targets.get(c, labels.sizes[c]) for c, name in enumerate(labels.names)}}


def cleaning_settings(strategy: Any, labels: Labels) -> Settings:
    """A word stays one, since it is read anew for each pass, and after an over-sampler."""
    targets = class_targets(strategy, "clean-sampling", labels)
    if isinstance(strategy, str):
        return {"clean": "not_minority" if strategy == "auto" else strategy.replace(" ", "_")}
    return {"clean": {"only": [labels.names[position] for position in targets]}}


class CatalogueClassifier(FromCatalogue, BaseClassifier):
    def _recipe(self, labels: Labels) -> Recipe:
        return Recipe(as_json({self._method: self._settings() | self._aim(labels)}))

    def _aim(self, labels: Labels) -> Settings:
        if not hasattr(self, "sampling_strategy"):
            return {}
        targets = class_targets(self.sampling_strategy, "under-sampling", labels)
        counts = {labels.names[position]: size for position, size in targets.items()}
        if not counts:
            raise InputError("`sampling_strategy` must name a class")
        return {"counts": counts}


def define(
    name: str, module: str, base: type, method: str, parameters: list[Parameter], remark: str = "", **attributes: Any
) -> Any:
    """A subclass of `base` that runs `method`, and has the given class `attributes`."""
    defaults = {parameter.name: parameter.default for parameter in parameters}
    signature = signature_of(parameters)

    def __init__(self: Any, /, *arguments: Any, **keywords: Any) -> None:
        try:
            given = signature.bind(self, *arguments, **keywords).arguments
        except TypeError as error:
            raise TypeError(f"{name}(): {error}") from None
        for key, default in defaults.items():
            setattr(self, key, given.get(key, default))

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    __init__.__qualname__ = f"{name}.__init__"
    members = {"__init__": __init__, "__module__": module, "__doc__": docstring(method, parameters, remark)}
    return type(name, (base,), members | {"_method": method, "_parameters": parameters} | attributes)


def signature_of(parameters: list[Parameter]) -> inspect.Signature:
    positional, keyword = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY
    listed = [
        inspect.Parameter(p.name, positional if p.is_positional else keyword, default=p.default) for p in parameters
    ]
    return inspect.Signature([inspect.Parameter("self", positional), *listed])


def docstring(method: str, parameters: list[Parameter], remark: str) -> str:
    about = CATALOGUE[method]
    described = {parameter["name"]: parameter for parameter in about["parameters"]}
    lines = [about["summary"], "", f"It is `{method}` in a spec. {remark}".strip(), "", "Parameters", "----------"]
    for parameter in parameters:
        own = described.get(parameter.sets, {})
        default = "required" if parameter.default is REQUIRED else f"default={parameter.default!r}"
        allowed = f"{own['allowed']}; " if own and (not parameter.translate or not parameter.remark) else ""
        lines += [f"{parameter.name} : {allowed}{default}", f"    {own.get('summary', '')} {parameter.remark}".rstrip()]
    if about["citation"]:
        lines += ["", "References", "----------", about["citation"]]
    return "\n".join(line.replace("     ", "    ") for line in lines)


def own_parameters(method: str) -> list[Parameter]:
    """A method's parameters under their own names. `sampling_strategy` stands for `ratio` and `counts`."""

    def parameter(about: dict[str, Any]) -> Parameter:
        plain = Parameter(about["name"], about["default"], about["name"])
        # A default is not passed on, since the library refuses a setting that another leaves without effect.
        return Parameter(
            plain.name,
            plain.default,
            plain.sets,
            lambda value: {} if is_same(value, plain.default) else plain.settings(value),
            annotation=annotation_of(about["schema"]),
        )

    return [parameter(about) for about in CATALOGUE[method]["parameters"] if about["name"] not in ("ratio", "counts")]


def annotation_of(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " | ".join(dict.fromkeys(annotation_of(choice) for choice in schema["anyOf"]))
    if "enum" in schema or "const" in schema:
        return "str"
    return {"integer": "int", "number": "float", "boolean": "bool", "string": "str"}.get(str(schema.get("type")), "Any")
