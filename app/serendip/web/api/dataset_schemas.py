"""The bodies of the dataset routes."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from serendip.datasets.dataset import NAME_PATTERN, Contents
from serendip.design.arms import ModelSettings
from serendip.infra.schema import MAX_ID
from serendip.web.api.schemas import Body, Reply

UploadId = Annotated[int, Field(ge=1, le=MAX_ID, examples=[3])]


class NewDataset(Body):
    name: str = Field(pattern=NAME_PATTERN, examples=["spring-shop"])
    clicks_upload_id: UploadId
    catalog_upload_id: UploadId | None = Field(None, description="Not needed for an upload of `orders`.")
    pictures_upload_id: UploadId | None = None


class NewPictures(Body):
    upload_id: UploadId


class NewRecommendations(Body):
    name: str = Field(pattern=NAME_PATTERN, description="What an arm's `file` calls them.", examples=["bpr"])
    upload_id: UploadId


class DatasetReply(Reply):
    name: str = Field(examples=["spring-shop"])
    contents: Contents
    pictures: int = Field(description="Items that have a stored picture.", examples=[280])
    created_at: datetime


class ItemReply(Reply):
    item_id: str = Field(examples=["007"])
    name: str = Field(examples=["Stoneware teapot"])
    category: str = Field(examples=["Teapots"])
    domain: str | None
    description: str | None
    price: float | None
    currency: str | None
    url: str | None
    image_url: str | None = Field(description="As in the catalogue. A study must confirm its host.")
    picture_url: str | None = Field(description="The stored picture.")


class ModelReply(Reply):
    id: int = Field(examples=[1])
    settings: ModelSettings
    ready: bool
    job_id: int = Field(description="The job that builds it.", examples=[7])
    hash: str | None = Field(description="Recorded with each response.", examples=["9c1185a5c5e9fc54"])
    record: dict[str, Any] | None = Field(description="Its sizes, and any sampling in Ser-CF.")
    built_at: datetime | None


class RecommendationsReply(Reply):
    name: str = Field(examples=["bpr"])
    hash: str
    rows: int
    unknown_rows: int = Field(description="Left out, because the catalogue lacks their item.")
    users: int
    known_users: int = Field(description="Those of its users who are in the click log.")
    created_at: datetime


class DatasetList(Reply):
    datasets: list[DatasetReply]


class ItemList(Reply):
    items: list[ItemReply]


class ModelList(Reply):
    models: list[ModelReply]


class RecommendationsList(Reply):
    recommendations: list[RecommendationsReply]
