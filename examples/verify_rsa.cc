// Verifies many RSA-2048 signatures on a server, and times that beside GMP on one core.
//
//   verify-rsa [HOST:PORT [COUNT]]
//
// The signatures are textbook RSA under a throwaway key. Real ones only add padding to the message.
#include <gmpxx.h>

#include <chrono>
#include <iostream>
#include <stdexcept>
#include <vector>

#include "warpcalc/arrays.h"

namespace {

namespace v1 = warpcalc::v1;
using warpcalc::client::Integer;
using Numbers = std::vector<mpz_class>;

std::vector<Integer> ToIntegers(const Numbers& numbers) {
  std::vector<Integer> integers;
  for (const mpz_class& number : numbers) {
    integers.push_back({{reinterpret_cast<const char*>(mpz_limbs_read(number.get_mpz_t())),
                         mpz_size(number.get_mpz_t()) * sizeof(mp_limb_t)}});
  }
  return integers;
}

// The exponent and the modulus are columns of one value, so each is sent once in a message.
Numbers Powers(const warpcalc::client::Client& client, const Numbers& bases,
               const mpz_class& exponent, const mpz_class& modulus) {
  const auto answers =
      warpcalc::client::Bigint<Integer>(client, {.op = std::vector{v1::BIGINT_OP_MODEXP},
                                                 .a = ToIntegers(bases),
                                                 .b = ToIntegers({exponent}),
                                                 .m = ToIntegers({modulus})});
  if (!answers.ok()) throw std::runtime_error(std::string(answers.status().message()));
  Numbers powers;
  for (const Integer& power : answers->result) {
    mpz_import(powers.emplace_back().get_mpz_t(), 1, -1, power.magnitude.size(), -1, 0,
               power.magnitude.data());
  }
  return powers;
}

template <class Work>
double SecondsOf(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) try {
  const warpcalc::client::Client client({argc > 1 ? argv[1] : "127.0.0.1:50051"});
  const size_t count = argc > 2 ? std::stoul(argv[2]) : 100'000;

  gmp_randclass random(gmp_randinit_default);
  const auto prime = [&] {
    mpz_class p = random.get_z_bits(1024) | mpz_class(3) << 1022;
    mpz_nextprime(p.get_mpz_t(), p.get_mpz_t());
    return p;
  };
  const mpz_class p = prime();
  const mpz_class q = prime();
  const mpz_class modulus = p * q;
  const mpz_class exponent = 65537;
  mpz_class secret = (p - 1) * (q - 1);
  mpz_invert(secret.get_mpz_t(), exponent.get_mpz_t(), secret.get_mpz_t());

  Numbers messages(count);
  for (mpz_class& message : messages) message = random.get_z_range(modulus);
  Numbers signatures;
  const double signing = SecondsOf([&] { signatures = Powers(client, messages, secret, modulus); });
  for (size_t row = 0; row < count; row += 100) signatures[row] ^= 1;  // forgeries

  Numbers remote;
  Numbers local(count);
  const double on_server =
      SecondsOf([&] { remote = Powers(client, signatures, exponent, modulus); });
  const double with_gmp = SecondsOf([&] {
    for (size_t row = 0; row < count; ++row)
      mpz_powm(local[row].get_mpz_t(), signatures[row].get_mpz_t(), exponent.get_mpz_t(),
               modulus.get_mpz_t());
  });
  if (remote != local) throw std::runtime_error("the server and GMP disagree");

  size_t forged = 0;
  for (size_t row = 0; row < count; ++row) forged += remote[row] != messages[row] ? 1 : 0;
  std::cout << count << " signatures, " << forged << " forged\n"
            << "signed on the server in   " << signing << " s\n"
            << "verified on the server in " << on_server << " s\n"
            << "verified with GMP in      " << with_gmp << " s\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << "verify-rsa: " << error.what() << '\n';
  return 1;
}
