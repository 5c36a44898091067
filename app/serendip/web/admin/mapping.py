"""Reads the form of templates/admin/mapping.html."""

from typing import Any

from anyio import to_thread
from starlette.datastructures import FormData

from serendip.accounts.actor import Actor
from serendip.datasets.uploads import Kind, Upload, find_upload, set_options
from serendip.infra.site import Site
from serendip.tabular.options import NO_COLUMN, ReadOptions
from serendip.web.previews import once_previewed

WAIT_SECONDS = 5
_LAYOUT = ("sheet", "encoding", "separator", "header_row")
_CHOICES = (*_LAYOUT, "time_zone", "decimal", "date_order")


async def previewed(site: Site, actor: Actor, upload_id: int, *kinds: Kind) -> Upload:
    upload = await to_thread.run_sync(find_upload, site, actor, upload_id, *kinds)
    return await once_previewed(site, upload, WAIT_SECONDS)


async def confirm(site: Site, actor: Actor, upload: Upload, form: FormData, prefix: str = "") -> Upload:
    """The upload as it is read with the form's answers."""
    await to_thread.run_sync(set_options, site, upload, options_from(form, upload, prefix))
    return await previewed(site, actor, upload.id)


def options_from(form: FormData, upload: Upload, prefix: str = "") -> ReadOptions:
    if f"{prefix}start_over" in form:
        return ReadOptions()
    posted = [
        (key.removeprefix(prefix), value)
        for key, value in form.multi_items()
        if key.startswith(prefix) and isinstance(value, str)
    ]
    before: dict[str, Any] = upload.options.model_dump()
    # A choice that is shown and left blank goes back to being worked out.
    chosen = ReadOptions.checked(
        {key: before[key] for key in before.keys() - ({*dict(posted)} & {*_CHOICES})}
    )
    chosen = chosen.answered((key, value.strip() or value) for key, value in posted if key in _CHOICES)
    if any(getattr(chosen, key) != before[key] for key in _LAYOUT):
        return chosen.model_copy(update={"columns": {}})  # the columns on the page are no longer the file's
    asked = [question.key for question in upload.preview.questions] if upload.preview else []
    shown = _shown_columns(upload)
    return chosen.answered(
        (key, value) for key, value in posted if key in asked or (key in shown and value not in shown[key])
    )


def _shown_columns(upload: Upload) -> dict[str, tuple[str, ...]]:
    """What each column's field holds while it is unchanged."""
    if upload.preview is None:
        return {}
    headings = upload.preview.headings
    return {
        f"columns.{match.field}": (
            (f"#{headings.index(match.column) + 1}", match.column)
            if match.column in headings
            else (NO_COLUMN,)
        )
        for match in upload.preview.matches
    }
