#include "c_api/multivariate_normal.h"

#include "c_api/boundary.h"

using namespace twistate::c_api;

twistate_status twistate_multivariate_normal_create(twistate_multivariate_normal** law,
                                                    const double* mean, const double* covariance,
                                                    size_t columns) {
  return create(law, "law", [=] {
    const auto means = array_of(mean, columns, "mean");
    const bool overflows = columns != 0 && columns > SIZE_MAX / columns;
    return twistate::MultivariateNormal(
        means, array_of(covariance, overflows ? SIZE_MAX : columns * columns, "covariance"));
  });
}

void twistate_multivariate_normal_destroy(twistate_multivariate_normal* law) { delete law; }
