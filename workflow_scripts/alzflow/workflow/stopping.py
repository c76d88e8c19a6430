"""Bad input met while Snakemake plans a run."""

from collections.abc import Iterator
from contextlib import contextmanager

from snakemake.logging import logger

from alzflow.errors import InputError


@contextmanager
def without_traceback() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        logger.error(str(error))
        # Snakemake would wrap any other exception in a traceback.
        raise SystemExit(1) from None
