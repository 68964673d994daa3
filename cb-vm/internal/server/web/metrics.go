package web

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/lib/rest"
)

// Metrics name no token and no sandbox, since any token may read them.
type Metrics struct {
	registry          *prometheus.Registry
	requests          *prometheus.CounterVec
	latency           *prometheus.HistogramVec
	boots             prometheus.Histogram
	failures, uploads prometheus.Counter
}

// NewMetrics returns metrics at zero.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	return &Metrics{
		registry: registry,
		requests: add.NewCounterVec(prometheus.CounterOpts{Name: "cb_requests_total", Help: "Requests that have ended."}, []string{"route", "status"}),
		latency: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "cb_request_seconds", Help: "The time to the head of a reply.",
		}, []string{"route"}),
		boots: add.NewHistogram(prometheus.HistogramOpts{
			Name: "cb_boot_seconds", Help: "The time that a machine took to boot.", Buckets: prometheus.ExponentialBuckets(0.01, 2, 15),
		}),
		failures: add.NewCounter(prometheus.CounterOpts{Name: "cb_boot_failures_total", Help: "Machines that did not boot."}),
		uploads:  add.NewCounter(prometheus.CounterOpts{Name: "cb_layer_uploads_total", Help: "Layers that were stored."}),
	}
}

// Booted is for fleet.Options.
func (m *Metrics) Booted(took time.Duration, err error) {
	if err != nil {
		m.failures.Inc()
	} else {
		m.boots.Observe(took.Seconds())
	}
}

func (m *Metrics) watch(f *fleet.Fleet) {
	gauge := func(name, help string, labels prometheus.Labels, value func() int) {
		promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}, func() float64 { return float64(value()) })
	}
	gauge("cb_machines", "Machines that are starting, running or stopping.", nil, func() int { return f.Host().Machines })
	gauge("cb_machines_max", "The most that the host takes.", nil, func() int { return f.Machines })
	for _, mode := range []rest.Mode{rest.ModeSandbox, rest.ModeBox} {
		for _, state := range []rest.State{rest.Starting, rest.Running, rest.Stopping, rest.Stopped, rest.Failed} {
			gauge("cb_sandboxes", "Sandboxes that are not destroyed.", prometheus.Labels{"mode": string(mode), "state": string(state)}, func() (n int) {
				for _, r := range f.Records() {
					if r.Mode == mode && r.State == state {
						n++
					}
				}
				return n
			})
		}
	}
}

func (m *Metrics) serve(w http.ResponseWriter, c Call) error {
	c.Header.Del("Accept") // the text format is the one that the API describes
	promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{DisableCompression: true}).ServeHTTP(w, c.Request)
	return nil
}

func (m *Metrics) answered(route string, reply *recorder) {
	m.requests.WithLabelValues(route, strconv.Itoa(reply.status)).Inc()
	m.latency.WithLabelValues(route).Observe(cmp.Or(reply.took, time.Since(reply.began)).Seconds())
}

// A recorder notes the head of a reply.
type recorder struct {
	http.ResponseWriter
	status int
	began  time.Time
	took   time.Duration
}

func (r *recorder) WriteHeader(status int) {
	r.status, r.took = status, time.Since(r.began)
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }
