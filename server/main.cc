#include "server/resources.h"
#include "server/serve.h"

int main(int argc, char** argv) {
  return warpcalc::server::Main(argc, argv, warpcalc::server::OpenDevice);
}
