# The main results of this study, computed again from data.csv and checked against report.json.
{% if warning %}
# {{ warning }}
{% endif %}
#
#   Rscript analysis.R [bootstrap]
#
# Run it in the folder of the bundle. It needs the packages lavaan and jsonlite.

suppressPackageStartupMessages(library(lavaan))
results <- list()

# The sample

responses <- read.csv("data.csv", colClasses = "character", na.strings = "", check.names = FALSE, encoding = "UTF-8")
names(responses)[1] <- "participant"  # without any byte order mark
numbers <- setdiff(names(responses), {{ texts|r }})
responses[numbers] <- lapply(responses[numbers], type.convert, as.is = TRUE)
{% if scales %}

# A scale is the mean of its items, with reversed items turned round.
keyed <- function(data, scale) {
  answers <- data[scale$items]
  answers[scale$reversed] <- scale$points + 1 - answers[scale$reversed]
  answers
}
scales <- list(
{% for scale, points in scales %}
  {{ scale.name|r }} = list(
    items = {{ scale.items|r }},
    reversed = {{ scale.reversed|r }}, points = {{ points }}){{ "," if not loop.last }}
{% endfor %}
)
for (name in names(scales)) {
  responses[[name]] <- rowSums(keyed(responses, scales[[name]])) / length(scales[[name]]$items)
}
{% endif %}

analysed <- responses[is.na(responses$exclusion), ]
results$sample <- list(received = nrow(responses), analysed = nrow(analysed))
{% if described %}

for (name in {{ described|r }}) {
  answers <- na.omit(analysed[[name]])
  results$descriptives[[name]] <- list(mean = mean(answers), sd = sd(answers), median = median(answers))
}
print(do.call(rbind, lapply(results$descriptives, unlist)), digits = 3)
{% endif %}
{% if reliable %}

for (name in {{ reliable|r }}) {
  covariances <- cov(na.omit(keyed(analysed, scales[[name]])))
  k <- ncol(covariances)
  results$scales[[name]] <- list(alpha = k / (k - 1) * (1 - sum(diag(covariances)) / sum(covariances)))
}
{% endif %}
{% if model or hypothesised %}

# Path models, with the conventions of Amos: chi-square from N - 1, exogenous moments as parameters,
# and a baseline in which nothing is correlated.

estimate <- function(lines, data, ...) {
  sem(paste(lines, collapse = "\n"), data, fixed.x = FALSE, likelihood = "wishart", ...)
}

summarise <- function(fit) {
  observed <- as.data.frame(lavInspect(fit, "data"))
  baseline <- lavaan(paste(names(observed), "~~", names(observed)), observed, likelihood = "wishart")
  wanted <- c(chi2 = "chisq", df = "df", cfi = "cfi", tli = "tli", rmsea = "rmsea", srmr = "srmr")
  indices <- fitMeasures(fit, wanted, baseline.model = baseline)
  summary <- list(fit = setNames(as.list(as.numeric(indices[wanted])), names(wanted)))
  table <- parameterEstimates(fit, standardized = TRUE)
  for (row in split(table, seq_len(nrow(table)))) {
    numbers <- list(estimate = row$est, se = row$se, standardized = row$std.all)
    if (row$op == "~") summary$paths[[paste(row$rhs, "->", row$lhs)]] <- numbers
    if (row$op == "=~") summary$loadings[[paste(row$lhs, "->", row$rhs)]] <- numbers
  }
  summary$r2 <- as.list(lavInspect(fit, "r2"))
  summary
}
{% endif %}
{% if model %}

model <- c(
{% for line in model %}
  {{ line|r }}{{ "," if not loop.last }}
{% endfor %}
)
main <- estimate(model, analysed)
print(summary(main, standardized = TRUE, rsquare = TRUE))
results$path_model <- summarise(main)
print(unlist(results$path_model$fit), digits = 3)

if ("bootstrap" %in% commandArgs(trailingOnly = TRUE)) {
  set.seed({{ plan.seed }})
  resampled <- estimate(model, analysed, se = "bootstrap", bootstrap = {{ plan.bootstrap or 500 }})
  print(parameterEstimates(resampled, boot.ci.type = "bca.simple"))
}
{% endif %}
{% if without_outliers %}

results$without_outliers$path_model <- summarise(estimate(model, analysed[analysed$outlier == 0, ]))
{% endif %}
{% if hypothesised %}

hypothesised <- c(
{% for line in hypothesised %}
  {{ line|r }}{{ "," if not loop.last }}
{% endfor %}
)
results$hypothesised_model <- summarise(estimate(hypothesised, analysed))
{% endif %}
{% if moderation %}

# Moderation: products of standardised variables. Dividing by the outcome's standard deviation
# gives the weight that a standardised outcome would have.

moderator <- {{ moderation.moderator|r }}
moderated <- na.omit(analysed[unique(c(moderator, {{ moderation.variables|r }}))])
interactions <- list(
{% for key, cause, effect in moderation.terms %}
  {{ key|r }} = c(cause = {{ cause|r }}, effect = {{ effect|r }}){{ "," if not loop.last }}
{% endfor %}
)
product <- function(term) paste0(moderator, ".x.", term[["cause"]])
for (term in interactions) {
  moderated[[product(term)]] <- c(scale(moderated[[moderator]]) * scale(moderated[[term[["cause"]]]]))
}
weights <- parameterEstimates(estimate(c(
  model,
{% for line in moderation.lines %}
  {{ line|r }}{{ "," if not loop.last }}
{% endfor %}
), moderated))
results$moderation$interactions <- lapply(interactions, function(term) {
  row <- weights[weights$op == "~" & weights$lhs == term[["effect"]] & weights$rhs == product(term), ]
  unit <- sd(moderated[[term[["effect"]]]])
  list(estimate = row$est / unit, se = row$se / unit)
})
print(do.call(rbind, lapply(results$moderation$interactions, unlist)), digits = 3)
{% endif %}
{% if groups %}

# Multi-group tests: free paths against equal paths. Any loadings are equal in both.

{% if labelled %}
# lavaan ties a labelled parameter across groups, so each group gets labels of its own.
labelled <- c(
{% for line in labelled %}
  {{ line|r }}{{ "," if not loop.last }}
{% endfor %}
)
for_groups <- function(count, equal) {
  kinds <- ifelse(grepl("=~", labelled), "loadings", ifelse(grepl("~~", labelled), "other", "regressions"))
  mapply(function(line, kind) {
    copies <- paste0("\\1.", if (kind %in% equal) rep(1, count) else seq_len(count), collapse = ", ")
    gsub("(?<= )(?!NA\\*)([A-Za-z][\\w.]*)\\*", paste0("c(", copies, ")*"), line, perl = TRUE)
  }, labelled, kinds)
}
{% endif %}
compare_groups <- function(membership, groups) {
  grouped <- cbind(analysed, .group = membership)[membership %in% groups, ]
  fit_with <- function(equal) {
    fit <- estimate({{ "for_groups(length(groups), equal)" if labelled else "model" }}, grouped, group = ".group", group.equal = equal)
    fitMeasures(fit, c("chisq", "df"))
  }
  free <- fit_with("loadings")
  equal <- fit_with(c("loadings", "regressions"))
  list(chi2_difference = equal[[1]] - free[[1]], df_difference = equal[[2]] - free[[2]])
}
halves <- function(score) ifelse(score < median(score, na.rm = TRUE), "low", "high")
{% for name, is_split, levels in groups %}
results$multi_group[[{{ name|r }}]] <- compare_groups({{ "halves(" if is_split }}analysed[[{{ name|r }}]]{{ ")" if is_split }}, {{ levels|r }})
{% endfor %}
print(do.call(rbind, lapply(results$multi_group, unlist)), digits = 4)
{% endif %}
{% if compared %}

# The algorithms: Kruskal-Wallis, then {{ "Dunn's test" if plan.pairwise_test == "dunn" else "Mann-Whitney" }} for each pair.

compare_arms <- function(name, arms) {
  rows <- analysed$algorithm %in% arms & !is.na(analysed[[name]])
  answers <- analysed[[name]][rows]
  arm <- factor(analysed$algorithm[rows], arms)
  overall <- kruskal.test(answers, arm)
  mean_ranks <- tapply(rank(answers), arm, mean)
  pairs <- combn(arms, 2)
  p <- apply(pairs, 2, function(pair) {
{% if plan.pairwise_test == "dunn" %}
    spread <- sqrt(var(rank(answers)) * sum(1 / table(arm)[pair]))
    2 * pnorm(-abs(diff(mean_ranks[pair])) / spread)
{% else %}
    wilcox.test(answers[arm == pair[1]], answers[arm == pair[2]], exact = FALSE, correct = FALSE)$p.value
{% endif %}
  })
  p[is.na(p)] <- 1  # two arms in which everyone gave one and the same answer
  adjusted <- lapply(p.adjust(p, {{ plan.correction|r }}), function(value) list(p_adjusted = value))
  list(h = overall$statistic[[1]], p = overall$p.value, mean_ranks = as.list(mean_ranks),
       pairs = setNames(adjusted, paste(pairs[1, ], "vs", pairs[2, ])))
}
{% for name, arms in compared %}
results$comparison[[{{ name|r }}]] <- compare_arms({{ name|r }}, {{ arms|r }})
{% endfor %}
print(t(sapply(results$comparison, function(test) c(H = test$h, p = test$p))), digits = 4)
{% endif %}
{% if revisit_arms %}

compared <- analysed[analysed$algorithm %in% {{ revisit_arms|r }}, ]
revisits <- suppressWarnings(chisq.test(table(compared$algorithm, compared$revisited), correct = FALSE))
results$revisit <- list(chi2 = revisits$statistic[[1]])
{% endif %}

# The check

jsonlite::write_json(results, "r-results.json", auto_unbox = TRUE, digits = NA, na = "null", pretty = TRUE)

gaps <- function(here, reported, place) {
  if (is.list(here)) {
    return(unlist(lapply(names(here), function(key) gaps(here[[key]], reported[[key]], c(place, key)))))
  }
  if (is.na(here)) return(NULL)
  agrees <- !is.null(reported) && abs(here - reported) <= max(1e-3, 1e-3 * abs(reported))
  setNames(!agrees, paste(place, collapse = " / "))
}
differs <- gaps(results, jsonlite::read_json("report.json"), character())
if (any(differs)) stop("These differ from report.json:\n", paste(names(which(differs)), collapse = "\n"))
cat("All", length(differs), "numbers agree with report.json.\n")
