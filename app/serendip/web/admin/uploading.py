"""Takes a file from a posted form."""

from starlette.datastructures import FormData, UploadFile

from serendip.accounts.actor import Actor
from serendip.datasets.uploads import Kind, Upload, store_upload
from serendip.infra.site import Site
from serendip.web.admin.forms import FormError, blame


def chosen_file(form: FormData, name: str) -> UploadFile | None:
    """A browser sends a file without a name for a field that was left empty."""
    file = form.get(name)
    return file if isinstance(file, UploadFile) and file.filename else None


def receive(site: Site, actor: Actor, form: FormData, name: str, kind: Kind) -> Upload:
    file = chosen_file(form, name)
    if file is None:
        raise FormError({name: "Choose a file."})
    with blame(name):
        return store_upload(site, actor, file.file, file.filename or "", kind)
