"""Components that noise cannot explain but a strong component's imperfections can."""

from sharpline.core.jit import inner
from sharpline.engine.state import State


@inner
def is_artefact(s: State, k: int) -> bool:
    return False
