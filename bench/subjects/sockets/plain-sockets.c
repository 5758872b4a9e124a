// plain-sockets PAYLOAD_BYTES WARM_UP_MS MEASURE_MS
// One process writes a payload again and again over loopback, and another reads into one buffer. Prints bytes a second.

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void require(int condition, const char* what) {
  if (condition) return;
  perror(what);
  exit(1);
}

static double nowMs(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

// Where the system's default paces its packets, as BBR does, this one is faster.
static int openSocket(void) {
  const int descriptor = socket(AF_INET, SOCK_STREAM, 0);
  require(setsockopt(descriptor, IPPROTO_TCP, TCP_CONGESTION, "reno", 4) == 0, "setsockopt");
  return descriptor;
}

// Ends when the reader hangs up.
static void sendForEver(const struct sockaddr_in* address, char* payload, size_t payloadBytes) {
  const int on = 1;
  const int writer = openSocket();
  require(connect(writer, (const struct sockaddr*)address, sizeof *address) == 0, "connect");
  setsockopt(writer, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  for (size_t at = 0; at < payloadBytes; ++at) payload[at] = 1;
  while (write(writer, payload, payloadBytes) > 0) {
  }
}

static double receiveFor(double durationMs, int reader, char* payload, size_t payloadBytes) {
  const double startMs = nowMs();
  double total = 0;
  while (nowMs() - startMs < durationMs) {
    require(recv(reader, payload, payloadBytes, MSG_WAITALL) == (ssize_t)payloadBytes, "recv");
    total += payloadBytes;
  }
  return total * 1e3 / (nowMs() - startMs);
}

int main(int count, char** arguments) {
  require(count == 4, "arguments");
  const size_t payloadBytes = atol(arguments[1]);
  char* payload = malloc(payloadBytes);
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  socklen_t addressBytes = sizeof address;
  const int listener = openSocket();
  require(bind(listener, (struct sockaddr*)&address, addressBytes) == 0 && listen(listener, 1) == 0, "listen");
  getsockname(listener, (struct sockaddr*)&address, &addressBytes);
  const pid_t child = fork();
  require(child >= 0, "fork");
  if (child == 0) {
    sendForEver(&address, payload, payloadBytes);
    return 0;
  }
  const int reader = accept(listener, NULL, NULL);
  receiveFor(atof(arguments[2]), reader, payload, payloadBytes);
  printf("%.0f\n", receiveFor(atof(arguments[3]), reader, payload, payloadBytes));
  close(reader);
  waitpid(child, NULL, 0);
}
