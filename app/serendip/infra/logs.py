"""One JSON object per line on standard error. Pass details as `extra={"fields": {...}}`."""

import json
import logging
import traceback
from datetime import UTC, datetime


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            # The message may quote an answer or a token, so it is for the debug level only.
            error = record.exc_info[1]
            entry["error"] = type(getattr(error, "orig", None) or error).__name__
            entry["stack"] = [line.strip() for line in traceback.format_tb(error.__traceback__)]
            if logging.getLogger("serendip").isEnabledFor(logging.DEBUG):
                entry["detail"] = str(error)
        return json.dumps(entry, default=str)


def configure_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    # Libraries stay at warnings: httpx, for one, would log every URL that it calls.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("serendip").setLevel(level.upper())
