#include "server/app/resources.h"
#include "server/app/serve.h"

int main(int argc, char** argv) {
  return warpcalc::server::Main(argc, argv, warpcalc::server::OpenDevice);
}
