"""Nov-CF, equations 3 and 4: items that others clicked at about the same time as the person's items."""

from serendip.recommenders.arms.item_votes import ItemVotes


class NovCF(ItemVotes):
    table = "nov_cf"
    # The paper's stated aim. Equation 3 alone only keeps each single vote from staying in its category.
    new_categories_only = True
