// TLS, tokens, settings from the environment, and the log.
#include "server/access/access.h"

#include <atomic>
#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "absl/strings/str_split.h"
#include "server/app/resources.h"
#include "server/config/container.h"
#include "tests/server/server_test.h"

namespace warpcalc::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kToken = "0123456789abcdef-desk";

class AccessTest : public ::testing::Test {
 protected:
  // Self-signed, so each is its own authority.
  bool MakeCertificate(const std::string& name) {
    return Process({"openssl",
                    "req",
                    "-x509",
                    "-newkey",
                    "ec",
                    "-pkeyopt",
                    "ec_paramgen_curve:P-256",
                    "-nodes",
                    "-days",
                    "2",
                    "-subj",
                    "/CN=" + name,
                    "-addext",
                    "subjectAltName=IP:127.0.0.1",
                    "-config",
                    "/dev/null",
                    "-keyout",
                    Path(name + ".key"),
                    "-out",
                    Path(name)})
               .Wait() == 0;
  }

  std::string Path(const std::string& name) const { return folder_.Path(name); }
  std::string Tokens() {
    return folder_.Write("tokens",
                         std::string("# clients\ndesk ") + kToken + "\nlab fedcba9876543210\n");
  }

  static absl::Status Call(client::Options options) {
    options.retry_seconds = 0;
    return client::Client(options).Pi(Parse<v1::PiRequest>("samples: 1")).status();
  }

  static void ExpectNoStart(const std::vector<std::string>& flags, const std::string& message) {
    RunningServer server(flags);
    EXPECT_EQ(server.process().Wait(), 2);
    EXPECT_THAT(server.process().err(), HasSubstr(message));
    EXPECT_THAT(server.process().err(), Not(HasSubstr("secret")));
  }

  TemporaryFolder folder_;
};

TEST_F(AccessTest, ATokenIsNeededAndIsNeverLogged) {
  RunningServer server({"--device", "cpu", "--token-file", Tokens(), "--log-format", "json"});
  const std::string token = kToken;
  ASSERT_OK(Call({.address = server.address(), .token = token}));
  for (const std::string& wrong :
       {std::string(), token + "x", token.substr(1), token + token, std::string("desk")}) {
    const client::Options options{.address = server.address(), .token = wrong};
    EXPECT_TRUE(absl::IsUnauthenticated(Call(options)));
    EXPECT_TRUE(absl::IsUnauthenticated(client::Client(options).GetInfo().status()));
    EXPECT_TRUE(absl::IsUnauthenticated(client::Client(options).ScanStream(
        [](v1::ScanRequest&) { return true; },
        [](const v1::ScanResponse&) { return absl::OkStatus(); })));
  }
  EXPECT_EQ(Process({"warpcalc", "--server", server.address(), "--token-file",
                     folder_.Write("mine", token + "\n"), "info"})
                .Wait(),
            0);

  Process with_name({"warpcalc", "--server", server.address(), "--token-file",
                     folder_.Write("named", "desk " + token + "\n"), "info"});
  EXPECT_EQ(with_name.Wait(), 2);
  EXPECT_THAT(with_name.err(), HasSubstr("without its name"));

  EXPECT_EQ(server.process().Terminate(), 0);
  EXPECT_THAT(server.process().err(), Not(HasSubstr("123456789abcdef")));
  EXPECT_THAT(server.process().err(), HasSubstr("refused a call"));
  for (const auto line : absl::StrSplit(server.process().err(), '\n', absl::SkipEmpty()))
    EXPECT_TRUE(nlohmann::json::parse(std::string(line)).contains("event"));
}

TEST_F(AccessTest, TlsChecksTheServerAndMutualTlsTheClient) {
  if (!MakeCertificate("server") || !MakeCertificate("desk") || !MakeCertificate("stranger"))
    GTEST_SKIP() << "openssl is not installed";
  std::vector<std::string> flags = {"--device",     "cpu",       "--tls-cert",
                                    Path("server"), "--tls-key", Path("server.key")};
  const RunningServer server(flags);
  ASSERT_OK(Call({.address = server.address(), .tls_ca = Path("server")}));
  EXPECT_FALSE(Call({server.address()}).ok());
  EXPECT_FALSE(Call({.address = server.address(), .tls_ca = Path("stranger")}).ok());
  EXPECT_TRUE(
      absl::IsInvalidArgument(Call({.address = server.address(), .tls_ca = Path("missing")})));

  flags.insert(flags.end(), {"--tls-client-ca", Path("desk")});
  const RunningServer mutual(flags);
  const auto call_as = [&](const std::string& name) {
    return Call({.address = mutual.address(),
                 .tls_ca = Path("server"),
                 .tls_cert = Path(name),
                 .tls_key = Path(name + ".key")});
  };
  ASSERT_OK(call_as("desk"));
  EXPECT_EQ(mutual.Metric(R"(warpcalc_client_requests_total{client="127.0.0.1"})"), 1);
  EXPECT_FALSE(call_as("stranger").ok());
  EXPECT_FALSE(Call({.address = mutual.address(), .tls_ca = Path("server")}).ok());
}

TEST_F(AccessTest, TokensReloadWhenTheyChangeAndOnSighup) {
  const std::string file = Tokens();
  RunningServer server({"--device", "cpu", "--token-file", file});
  const auto call_with = [&](const std::string& token) {
    return Call({.address = server.address(), .token = token});
  };
  const std::string fresh = "fresh-0123456789abcdef";
  // The stream is open while its token is revoked. The new file is as Notepad saves it.
  int sent = 0;
  std::atomic<int> answered = 0;
  ASSERT_OK(client::Client({.address = server.address(), .token = kToken, .retry_seconds = 0})
                .ScanStream(
                    [&](v1::ScanRequest& request) {
                      if (sent == 1) {
                        EXPECT_TRUE(Eventually([&] { return answered == 1; }));
                        folder_.Write("tokens", "\xEF\xBB\xBF# new\r\nlab " + fresh + "\r\n");
                        EXPECT_TRUE(server.Logs("reloaded: what=tokens"));
                      }
                      request = Parse<v1::ScanRequest>("settings {op: 1 dtype: 1} items {ints: 1}");
                      return sent++ < 2;
                    },
                    [&](const v1::ScanResponse&) {
                      ++answered;
                      return absl::OkStatus();
                    }));
  EXPECT_EQ(answered, 2);
  EXPECT_TRUE(absl::IsUnauthenticated(call_with(kToken)));
  ASSERT_OK(call_with(fresh));

  server.process().Signal(SIGHUP);
  EXPECT_TRUE(server.Logs("reloaded: what=tokens", 2));
  size_t failures = 0;
  for (const std::string& bad : {"desk " + std::string(kToken) + "\nlab secret\n", std::string()}) {
    folder_.Write("tokens", bad);
    EXPECT_TRUE(server.Logs("could not reload", ++failures));
  }
  std::filesystem::remove(file);
  EXPECT_TRUE(server.Logs("could not reload", ++failures));
  ASSERT_OK(call_with(fresh));
  EXPECT_TRUE(absl::IsUnauthenticated(call_with(kToken)));
  EXPECT_TRUE(absl::IsUnauthenticated(call_with("")));
  EXPECT_EQ(server.process().Terminate(), 0);
  EXPECT_THAT(server.process().err(), Not(HasSubstr("secret")));
}

TEST_F(AccessTest, SighupWithNoFilesIsHarmless) {
  RunningServer server({"--device", "cpu"});
  server.process().Signal(SIGHUP);
  EXPECT_TRUE(server.Logs("no files to reload"));
  ASSERT_OK(Call({server.address()}));
}

TEST_F(AccessTest, CertificatesReloadAsKubernetesReplacesThem) {
  if (!MakeCertificate("old") || !MakeCertificate("new"))
    GTEST_SKIP() << "openssl is not installed";
  // Writes a folder, and turns a link to it in one step.
  int version = 0;
  const auto mount = [&](const std::string& chain, const std::string& key) {
    const std::string name = std::to_string(++version);
    std::filesystem::create_directory(Path(name));
    folder_.Write(name + "/chain", chain);
    folder_.Write(name + "/key", folder_.Read(key));
    std::filesystem::create_directory_symlink(name, Path("next"));
    std::filesystem::rename(Path("next"), Path("data"));
  };
  mount(folder_.Read("old"), "old.key");
  const RunningServer server({"--device", "cpu", "--tls-cert", Path("data/chain"), "--tls-key",
                              Path("data/key"), "--tls-client-ca", Path("data/chain")});
  const auto options = [&](const std::string& authority, const std::string& own) {
    return client::Options{.address = server.address(),
                           .tls_ca = Path(authority),
                           .tls_cert = Path(own),
                           .tls_key = Path(own + ".key"),
                           .retry_seconds = 0};
  };
  const client::Client connected(options("old", "old"));
  ASSERT_OK(connected.GetInfo().status());

  const std::string chain = folder_.Read("new");
  mount(chain, "old.key");
  EXPECT_TRUE(server.Logs("could not reload"));
  mount(chain + chain.substr(0, chain.size() / 2), "new.key");
  EXPECT_TRUE(server.Logs("could not reload", 2));
  ASSERT_OK(Call(options("old", "old")));

  mount(chain, "new.key");
  EXPECT_TRUE(server.Logs("reloaded: what=certificates"));
  ASSERT_OK(Call(options("new", "new")));
  EXPECT_FALSE(Call(options("old", "new")).ok());
  EXPECT_FALSE(Call(options("new", "old")).ok());
  ASSERT_OK(connected.GetInfo().status());
}

TEST_F(AccessTest, UnusableTlsFilesAreNamed) {
  if (!MakeCertificate("own") || !MakeCertificate("other"))
    GTEST_SKIP() << "openssl is not installed";
  const std::string certificate = Path("own");
  const std::string key = Path("own.key");
  const RunningServer server({"--device", "cpu", "--tls-cert", certificate, "--tls-key", key});
  const auto expect_refused = [&](client::Options options, const std::string& message) {
    options.address = server.address();
    options.timeout_seconds = 60;
    const absl::Status status = Call(options);
    // A later gRPC gets as far as the handshake, and fails there.
    EXPECT_THAT(status.ToString(),
                ::testing::AnyOf(HasSubstr(message), HasSubstr("security handshaker")));
  };

  for (const auto& [first, second] :
       {std::pair(certificate, Path("other.key")), {key, certificate}, {certificate, Tokens()}}) {
    ExpectNoStart({"--device", "cpu", "--tls-cert", first, "--tls-key", second},
                  "--tls-cert and --tls-key: ");
    expect_refused({.tls_ca = certificate, .tls_cert = first, .tls_key = second},
                   second + " are not");
  }
  for (const std::string& authorities : {key, Tokens()}) {
    ExpectNoStart({"--device", "cpu", "--tls-cert", certificate, "--tls-key", key,
                   "--tls-client-ca", authorities},
                  "--tls-client-ca: ");
    expect_refused({.tls_ca = authorities}, authorities + " holds no");
  }

  RunningServer second({"--device", "cpu", "--tls-cert", certificate, "--tls-key", key, "--listen",
                        server.address()});
  EXPECT_EQ(second.process().Wait(), 1);
  EXPECT_THAT(second.process().err(), HasSubstr("is the port taken?"));
}

TEST_F(AccessTest, UnfitSettingsStopTheStart) {
  ExpectNoStart({"--tls-cert", Tokens()}, "--tls-key");
  ExpectNoStart({"--token-file", Path("missing")}, "--token-file");
  ExpectNoStart({"--token-file", ""}, "--token-file");
  ExpectNoStart({"--device", "cpu", "--host-memory", "64MiB", "--workers", "256"}, "--workers");
  ExpectNoStart(
      {"--device", "cpu", "--host-memory", std::to_string(5 * CpuDevice().memory().total)},
      "--host-memory: ");
  ExpectNoStart({"--token-file", folder_.Write("empty", "")}, "--token-file");
  ExpectNoStart({"--token-file", folder_.Write("short", "desk secret\n")}, "line 1");
  ExpectNoStart({"--token-file", Path("a\nb\x1b")}, R"(a\nb\u001b)");
}

TEST_F(AccessTest, BeyondLoopbackTakesTlsAndAuthenticationOrInsecure) {
  const auto loads = [](const server::Config& config) { return server::Access::Load(config).ok(); };
  if (!MakeCertificate("own")) GTEST_SKIP() << "openssl is not installed";
  const std::string file = Tokens();
  const std::string own = Path("own");
  const std::string key = Path("own.key");
  for (const char* host : {"127.0.0.1", "127.8.8.8", "localhost", "[::1]"})
    EXPECT_TRUE(loads({.listen = {host}}));
  for (const char* host : {"0.0.0.0", "[::]", "127.example"}) {
    EXPECT_FALSE(loads({.listen = {host}}));
    EXPECT_FALSE(loads({.listen = {host}, .token_file = file}));
    EXPECT_FALSE(loads({.listen = {host}, .tls_cert = own, .tls_key = key}));
    EXPECT_TRUE(loads({.listen = {host}, .tls_cert = own, .tls_key = key, .token_file = file}));
    EXPECT_TRUE(loads({.listen = {host}, .insecure = true}));
  }
}

TEST_F(AccessTest, ATokenOrCertificateNamesTheClientAndOtherwiseItsAddress) {
  const server::Access open = server::Access::Load({}).value();
  EXPECT_EQ(open.NameOf({.peer = "ipv4:10.0.0.1:5000"}).value(), "ipv4:10.0.0.1");
  EXPECT_EQ(open.NameOf({.certificate = "lab", .peer = "ipv4:10.0.0.1:5000"}).value(),
            "certificate:lab");
  EXPECT_EQ(server::Access::Load({.token_file = Tokens()})
                .value()
                .NameOf({"Bearer fedcba9876543210"})
                .value(),
            "token:lab");
}

TEST_F(AccessTest, EveryFlagHasAVariableThatItOverrides) {
  setenv("WARPCALC_WORKERS", "3", /*replace=*/1);
  const auto workers = [](const std::vector<std::string>& flags) {
    const RunningServer server(flags);
    return client::Client({server.address()}).GetInfo().value().workers();
  };
  EXPECT_EQ(workers({"--device", "cpu"}), 3U);
  EXPECT_EQ(workers({"--device", "cpu", "--workers", "5"}), 5U);
  setenv("WARPCALC_WORKERS", "0", /*replace=*/1);
  ExpectNoStart({}, "WARPCALC_WORKERS");
  unsetenv("WARPCALC_WORKERS");
}

TEST(Container, HasTheLeastLimitOfItsGroups) {
  const TemporaryFolder root;
  for (const char* folder : {"proc/self", "sys/fs/cgroup/pod/app", "sys/fs/cgroup/memory"})
    std::filesystem::create_directories(root.Path(folder));
  EXPECT_EQ(server::ContainerMemoryLimit(root.Path("")), UINT64_MAX);
  root.Write("proc/self/cgroup", "0::/pod/app\n");
  root.Write("sys/fs/cgroup/pod/app/memory.max", "max\n");
  root.Write("sys/fs/cgroup/pod/memory.max", "5000\n");
  EXPECT_EQ(server::ContainerMemoryLimit(root.Path("")), 5000U);
  root.Write("proc/self/cgroup", "3:cpu:/x\n4:memory:/docker/abc\n");
  root.Write("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(server::ContainerMemoryLimit(root.Path("")), 7000U);
}

TEST(Container, AQuotaOfFewCoresTurnsSpinningOff) {
  const TemporaryFolder root;
  for (const char* folder : {"proc/self", "sys/fs/cgroup/pod/app", "sys/fs/cgroup/cpu"})
    std::filesystem::create_directories(root.Path(folder));
  const auto spins = [&](uint32_t cores) { return server::SpinSeconds(cores, root.Path("")) > 0; };
  root.Write("proc/self/cgroup", "0::/pod/app\n");
  root.Write("sys/fs/cgroup/pod/app/cpu.max", "max 100000\n");
  EXPECT_TRUE(spins(64));
  EXPECT_FALSE(spins(3));
  root.Write("sys/fs/cgroup/pod/cpu.max", "150000 100000\n");
  EXPECT_EQ(server::ContainerCoreLimit(root.Path("")), 1.5);
  EXPECT_FALSE(spins(64));

  root.Write("proc/self/cgroup", "3:cpu,cpuacct:/docker/abc\n");
  root.Write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
  for (const auto& [quota, expected] :
       {std::pair("-1", true), {"200000", true}, {"199999", false}}) {
    root.Write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", quota);
    EXPECT_EQ(spins(64), expected) << quota;
  }
}

}  // namespace
}  // namespace warpcalc::testing
