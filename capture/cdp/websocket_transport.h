/* A message to each WebSocket frame, as a browser's debugging port has them. */
#pragma once

#include "capture/cdp/transport.h"
#include "capture/net/endpoint.h"

/* Connects once it runs; what is sent before then waits. Leaves `*endpoint` empty. */
struct transport *websocket_transport_new_take(struct endpoint *endpoint, struct error *err);
