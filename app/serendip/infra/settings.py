"""Everything an operator can set, as `SERENDIP_<NAME>` environment variables."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from serendip.design.values import Origin
from serendip.errors import SerendipError


def _split(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


CommaSeparated = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SERENDIP_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Path("serendip-data")
    database_url: SecretStr | None = None
    public_url: Annotated[Origin, BeforeValidator(lambda url: url.rstrip("/"))] | None = None
    trusted_proxies: CommaSeparated = ()
    recommender_hosts: CommaSeparated = ()
    dask_scheduler: str | None = None
    job_workers: int = Field(2, ge=0, le=64)
    job_lease_seconds: float = Field(30, gt=0)
    max_upload_mb: int = Field(2048, ge=1)
    starts_per_minute: int = Field(1200, ge=1)
    log_level: Literal["debug", "info", "warning", "error"] = "info"


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        finding = error.errors()[0]
        raise SerendipError(f"SERENDIP_{str(finding['loc'][0]).upper()}: {finding['msg']}.") from None
