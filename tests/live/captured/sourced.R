score <- function(rows, column) {
  rmse(rows, b, {{ column }}) #> rmse same
}
score_again <- function(rows, column) {
  message("again")
  rmse(rows, b, {{ column }}) #> rmse same
}
label <- "été"; mae(visits, a, b) #> mae same
mae(visits, a, b) #> mae same
