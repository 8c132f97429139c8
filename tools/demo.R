# The main job: from claims to yearly hospital networks, a peer-effect model and its profile.
library(carenet)

study <- simulate_claims(
  patients = 40000, physicians = 10000, hospitals = 2000, regions = 130, years = 2007:2011, seed = 1
)
cat(format(nrow(study$claims), big.mark = ","), "simulated claims\n\n")
net <- project_network(study$claims,
  node = hospital, by = patient, period = year, weight = "geometric", nodes = study$hospitals
)
print(net)

hospitals <- simulate_diffusion(net, seed = 1)
fit <- fit_peer(
  capable ~ factor(year) + previous(icds) + peer(capable) * position("strength") +
    (1 | region) + (1 | hospital),
  data = hospitals, network = net, id = hospital, time = year,
  family = binomial, subset = previous(capable) == 0
)
cat("\n")
print(summary(fit))

profile <- peer_profile(fit)
cat("\n")
print(profile)
dir.create("demo-output", showWarnings = FALSE)
file <- file.path("demo-output", "peer-profile.png")
ggplot2::ggsave(file, plot(profile), width = 7, height = 4.5, dpi = 150)
cat("\nThe profile plot is in", file, "\n")
