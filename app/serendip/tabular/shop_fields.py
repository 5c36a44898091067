"""The fields of a shop's files, under the headings that shops and public data sets give them."""

from dataclasses import replace

from serendip.tabular.fields import Field

_USER = Field(
    "user_id",
    "User",
    required=True,
    aliases=(
        "user,uid,customer_id,visitor_id,household_id,member_id,client_id,buyer_id,reviewer_id,用户id,用户编号,客户id,会员id",
        "customer,customer_no,customer_number,household_key,user_name,用户,买家会员名",
    ),
)
_ITEM_IDS = (
    "iid,product_id,movie_id,article_id,goods_id,asin,stock_code,商品id,商品编号,商品编码,产品id",
    "sku,sku_id,item_no,item_number,item_code,product_code,product_no,isbn,lineitem_sku",
    "item",
)
_ITEM = Field("item_id", "Item", required=True, aliases=_ITEM_IDS)
_NAME = Field(
    "name",
    "Name",
    aliases=(
        "item_name,product_name,product_title,movie_title,lineitem_name,商品名称,商品标题,产品名称",
        "title,名称,标题",
        "product,商品",
    ),
)
_CATEGORY = Field(
    "category",
    "Category",
    aliases=(
        "category_name,product_category,item_category,类目,类别,分类,品类,商品类目,商品类别,商品分类",
        "categories,product_type,category_code,genres,genre,class",
        "category_id,cat_id,cate_id,类目id",
    ),
)
_DETAILS = (
    Field("domain", "Domain", aliases=("department,main_category,top_category,一级类目,大类,领域",)),
    Field(
        "description",
        "Description",
        aliases=("product_description,item_description,desc,描述,商品描述,简介", "short_description"),
    ),
    Field(
        "price",
        "Price",
        aliases=(
            "unit_price,item_price,product_price,lineitem_price,价格,单价,售价",
            "regular_price,list_price",
        ),
    ),
    Field("currency", "Currency", aliases=("currency_code,币种,货币",)),
    Field(
        "image_url",
        "Picture",
        aliases=("image,image_link,image_src,img,img_url,picture,picture_url,photo,图片,图片链接",),
    ),
    Field("url", "Link", aliases=("link,product_url,item_url,链接,商品链接",)),
)
_EVENT = (
    Field(
        "timestamp",
        "Time",
        required=True,
        aliases=(
            "datetime,event_time,click_time,clicked_at,ts,unix_time,unix_review_time,transaction_timestamp,时间戳,点击时间",
            "order_date,invoice_date,purchase_date,created_at,下单时间,订单时间",
            "date,日期",
            "order_time",
            "time,时间",
        ),
    ),
    Field("time_of_day", "Time of day, if apart from the date", aliases=("order_time", "time,时间")),
    Field(
        "behaviour",
        "Behaviour",
        aliases=(
            "behavior,behavior_type,behaviour_type,event,event_type,action,action_type,btag,行为,行为类型",
        ),
    ),
    Field("quantity", "Quantity", aliases=("qty,lineitem_quantity,数量",)),
)

CATALOG = (
    replace(_ITEM, aliases=(*_ITEM_IDS, "id,编号")),
    replace(_NAME, required=True),
    replace(_CATEGORY, required=True),
    *_DETAILS,
)
CLICKS = (_USER, replace(_ITEM, aliases=(*_ITEM_IDS, "product,商品")), *_EVENT)
# Among orders, "Name" is as often the customer's or the order's.
_ORDERED_NAME = replace(_NAME, aliases=(_NAME.aliases[0], "name,title,product,名称,标题,商品"), vague=True)
ORDERS = (_USER, _ITEM, *_EVENT, _ORDERED_NAME, _CATEGORY, *_DETAILS)
RECOMMENDATIONS = (
    _USER,
    _ITEM,
    Field("score", "Score", aliases=("prediction,predicted,relevance,scores", "rating")),
    Field("rank", "Rank", aliases=("position",)),
)
NAMES = tuple(dict.fromkeys(field.name for field in (*ORDERS, *RECOMMENDATIONS)))
