openapi: 3.0.3
info:
  title: cb-vm serve
  version: "1"
  description: |
    One host's sandboxes. A token sees only what it has made: anything else is 404. A reply that is JSON has its content
    under `data`, and a failure is an RFC 9457 problem. Replies may gain fields; a request with an unknown one is refused.

    On a WebSocket, text messages are each a `Message` and binary ones carry bytes. Ignore a message whose type you do
    not know, and an empty binary one, which the server sends every 5 seconds. Its last message is an `end` or an `error`.
security:
  - token: []
paths:
  /v1/health:
    get:
      operationId: getHealth
      summary: Say whether the server can read its state
      security: []
      responses:
        "200":
          description: It can.
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data:
                    type: object
                    required: [status]
                    properties:
                      status: {type: string, enum: [ok]}
        default: {$ref: "#/components/responses/Problem"}
  /v1/openapi.yaml:
    get:
      operationId: getOpenAPI
      summary: Get this file
      security: []
      responses:
        "200":
          description: This file.
          content:
            application/yaml: {}
        default: {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      operationId: getMetrics
      summary: Get the metrics, which name no token and no sandbox
      responses:
        "200":
          description: Prometheus's text format.
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /v1/host:
    get:
      operationId: getHost
      summary: Say what the host offers
      responses:
        "200":
          description: The host.
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data: {$ref: "#/components/schemas/Host"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/layers/{layer}:
    parameters:
      - {name: layer, in: path, required: true, schema: {$ref: "#/components/schemas/LayerName"}}
    get:
      operationId: getLayer
      summary: Say whether a layer is still held
      responses:
        "200": {$ref: "#/components/responses/Layer"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putLayer
      summary: Upload a read-only tree
      description: A layer never changes, so a name that is taken is a 409. Those that no sandbox uses may be evicted.
      requestBody:
        required: true
        description: A tar of files, directories and symlinks, which may be gzipped. Each directory comes before its content.
        content:
          "*/*": {}
      responses:
        "201": {$ref: "#/components/responses/Layer"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sandboxes:
    get:
      operationId: listSandboxes
      summary: List the token's sandboxes, oldest first, without the destroyed
      parameters:
        - {name: mode, in: query, schema: {$ref: "#/components/schemas/Mode"}}
      responses:
        "200":
          description: The sandboxes.
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data: {type: array, items: {$ref: "#/components/schemas/Sandbox"}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createSandbox
      summary: Create a sandbox, which starts at once
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CreateSandbox"}
      responses:
        "201": {$ref: "#/components/responses/Sandbox"}
        "422": {$ref: "#/components/responses/Full"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sandboxes/{sandbox}:
    parameters:
      - $ref: "#/components/parameters/Sandbox"
    get:
      operationId: getSandbox
      summary: Get a sandbox
      description: One that is destroyed can be read by its id for another hour.
      parameters:
        - name: wait
          in: query
          description: Wait up to this many seconds for it to be neither starting nor stopping.
          schema: {type: integer, minimum: 0, maximum: 60}
      responses:
        "200": {$ref: "#/components/responses/Sandbox"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: changeSandbox
      summary: Ask for a state, or a new TTL
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ChangeSandbox"}
          application/merge-patch+json:
            schema: {$ref: "#/components/schemas/ChangeSandbox"}
      responses:
        "202": {$ref: "#/components/responses/Sandbox"}
        "422": {$ref: "#/components/responses/Full"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sandboxes/{sandbox}/mounts:
    parameters:
      - $ref: "#/components/parameters/Sandbox"
    post:
      operationId: mount
      summary: Make a layer a tool, or the workspace of a linked sandbox
      description: Asking again for the same does nothing, and asking for another layer in the same place is a 409.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Mount"}
      responses:
        "200":
          description: It is mounted.
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data: {$ref: "#/components/schemas/Mount"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sandboxes/{sandbox}/exec:
    parameters:
      - $ref: "#/components/parameters/Sandbox"
    post:
      operationId: run
      summary: Run a command, and answer when it has ended
      description: It waits for a sandbox that is starting. Hanging up kills the command.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Command"}
      responses:
        "200":
          description: How it ended.
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data: {$ref: "#/components/schemas/Result"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: exec
      summary: Run a command over a WebSocket
      description: |
        Send a `command`, then input as binary messages, `resize` and `eof`. Each binary message that comes back starts
        with a byte of 1 for standard output or 2 for standard error. Closing the socket kills the command.
      responses:
        "101": {$ref: "#/components/responses/WebSocket"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sandboxes/{sandbox}/pipe:
    parameters:
      - $ref: "#/components/parameters/Sandbox"
    get:
      operationId: pipe
      summary: Join a WebSocket to a command's standard input and output
      description: Binary messages are plain bytes both ways. If it fails, the run's reason is the end of its standard error.
      parameters:
        - name: arg
          in: query
          required: true
          description: The command, one word at a time.
          schema: {type: array, minItems: 1, items: {type: string}}
      responses:
        "101": {$ref: "#/components/responses/WebSocket"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sandboxes/{sandbox}/ports/{port}:
    parameters:
      - $ref: "#/components/parameters/Sandbox"
      - {name: port, in: path, required: true, schema: {type: integer, minimum: 1, maximum: 65535}}
    get:
      operationId: dial
      summary: Join a WebSocket to a TCP port on the sandbox's loopback
      description: Binary messages are plain bytes both ways, and `eof` closes the sending half.
      responses:
        "101": {$ref: "#/components/responses/WebSocket"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sandboxes/{sandbox}/link:
    parameters:
      - $ref: "#/components/parameters/Sandbox"
    get:
      operationId: link
      summary: Drive a linked sandbox, as the remote provider does
      description: |
        After `ready`, binary messages carry yamux: calls to the agent going in, and the sandbox's connections to the proxy
        coming out. Send something at least every 30 seconds. A new link replaces the last, and ends its commands.
      responses:
        "101": {$ref: "#/components/responses/WebSocket"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sandboxes/{sandbox}/ssh:
    parameters:
      - $ref: "#/components/parameters/Sandbox"
    get:
      operationId: ssh
      summary: Join a WebSocket to a box's ssh server
      description: Binary messages are plain bytes both ways. It starts a box that has stopped, and ssh asks for no further proof.
      responses:
        "101": {$ref: "#/components/responses/WebSocket"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sandboxes/{sandbox}/repository:
    parameters:
      - $ref: "#/components/parameters/Sandbox"
    patch:
      operationId: changeRepository
      summary: Give a box a token for its repository, or say when it may push
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ChangeRepository"}
      responses:
        "200": {$ref: "#/components/responses/Sandbox"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sandboxes/{sandbox}/pushes:
    parameters:
      - $ref: "#/components/parameters/Sandbox"
    post:
      operationId: push
      summary: Make a push that the box's owner has approved
      description: |
        It starts a box that has stopped, and runs git there. Until that ends, the credential permits that one branch to be
        created at, or moved forward to, that one commit.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Push"}
      responses:
        "200":
          description: It has been pushed.
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data: {$ref: "#/components/schemas/Pushed"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sandboxes/{sandbox}/pulls:
    parameters:
      - $ref: "#/components/parameters/Sandbox"
    post:
      operationId: openPull
      summary: Open a pull request on a box's repository
      description: The server asks the forge itself, so the box need not be running.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CreatePull"}
      responses:
        "201":
          description: It has been opened.
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data: {$ref: "#/components/schemas/Pull"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/templates:
    get:
      operationId: listTemplates
      summary: List the token's templates, in order of name
      responses:
        "200":
          description: The templates.
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data: {type: array, items: {$ref: "#/components/schemas/Template"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/templates/{template}:
    parameters:
      - $ref: "#/components/parameters/Template"
    get:
      operationId: getTemplate
      summary: Get a template
      parameters:
        - name: wait
          in: query
          description: Wait up to this many seconds for its build to end.
          schema: {type: integer, minimum: 0, maximum: 60}
      responses:
        "200": {$ref: "#/components/responses/Template"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putTemplate
      summary: Define a template, in place of any that has the name
      description: The answer is 200 if a disk has been built from the same inputs, and 202 if one is being built.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Recipe"}
      responses:
        "200": {$ref: "#/components/responses/Template"}
        "202": {$ref: "#/components/responses/Template"}
        "422": {$ref: "#/components/responses/Full"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: removeTemplate
      summary: Remove a template, and end its build
      description: Sandboxes that run on it go on. While a box or another template starts from it, this is a 409.
      responses:
        "200": {$ref: "#/components/responses/Template"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/templates/{template}/builds:
    parameters:
      - $ref: "#/components/parameters/Template"
    post:
      operationId: rebuildTemplate
      summary: Build a template again, whatever is cached
      responses:
        "202": {$ref: "#/components/responses/Template"}
        "422": {$ref: "#/components/responses/Full"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/templates/{template}/log:
    parameters:
      - $ref: "#/components/parameters/Template"
    get:
      operationId: getTemplateLog
      summary: Get the last 1 MiB of what its last build has printed
      parameters:
        - {name: offset, in: query, description: The last reply's next., schema: {type: integer, minimum: 0}}
        - name: wait
          in: query
          description: Wait up to this many seconds for there to be more.
          schema: {type: integer, minimum: 0, maximum: 60}
      responses:
        "200":
          description: A part of the log.
          content:
            application/json:
              schema:
                type: object
                required: [data]
                properties:
                  data:
                    type: object
                    required: [text, next, done]
                    properties:
                      text: {type: string, description: What is not UTF-8 becomes U+FFFD.}
                      next: {type: integer}
                      done: {type: boolean, description: The build has ended.}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    Sandbox: {name: sandbox, in: path, required: true, description: Its id or its name., schema: {type: string}}
    Template: {name: template, in: path, required: true, schema: {$ref: "#/components/schemas/TemplateName"}}
  responses:
    Template:
      description: The template.
      content:
        application/json:
          schema:
            type: object
            required: [data]
            properties:
              data: {$ref: "#/components/schemas/Template"}
    Problem:
      description: A failure.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Full:
      description: The host is full, or the request is over one of its limits. Nothing is queued.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    WebSocket:
      description: The connection is now a WebSocket.
    Layer:
      description: The layer.
      content:
        application/json:
          schema:
            type: object
            required: [data]
            properties:
              data:
                type: object
                required: [name]
                properties:
                  name: {$ref: "#/components/schemas/LayerName"}
    Sandbox:
      description: The sandbox.
      content:
        application/json:
          schema:
            type: object
            required: [data]
            properties:
              data: {$ref: "#/components/schemas/Sandbox"}
  schemas:
    Problem:
      type: object
      required: [type, title, status, detail]
      properties:
        type:
          type: string
          enum:
            - urn:cb:problem:invalid
            - urn:cb:problem:unauthenticated
            - urn:cb:problem:denied
            - urn:cb:problem:not-found
            - urn:cb:problem:wrong-method
            - urn:cb:problem:conflict
            - urn:cb:problem:too-large
            - urn:cb:problem:limit
            - urn:cb:problem:full
            - urn:cb:problem:internal
            - urn:cb:problem:unavailable
        title: {type: string}
        status: {type: integer}
        detail: {type: string, description: The cause and the next step.}
    Host:
      type: object
      required: [version, architecture, provider, isolation, note, limits, maxTtlSeconds, machines, maxMachines, networkCapped]
      properties:
        version: {type: string}
        architecture: {type: string}
        provider: {type: string}
        isolation: {$ref: "#/components/schemas/Isolation"}
        note: {type: string}
        limits: {$ref: "#/components/schemas/Limits"}
        maxTtlSeconds: {type: integer}
        machines: {type: integer}
        maxMachines: {type: integer}
        networkCapped: {type: boolean, description: Whether an allow-list or a build reaches only what the server's own settings allow too.}
    Isolation: {type: string, enum: [vm, namespace], description: A namespace shares the host's kernel.}
    Mode: {type: string, enum: [sandbox, box]}
    DesiredState: {type: string, enum: [running, stopped, destroyed]}
    Name: {type: string, pattern: "^[a-z0-9][a-z0-9-]{0,62}$"}
    LayerName: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$"}
    Limits:
      type: object
      description: The host's are the defaults, and the most that a sandbox may ask for.
      properties:
        memoryMiB: {type: integer, minimum: 0}
        cpus: {type: integer, minimum: 0}
        processes: {type: integer, minimum: 0}
        diskGiB: {type: integer, minimum: 0}
    Allow:
      type: array
      description: All that it may reach, each NAME or *.SUFFIX with an optional :PORT. If it is left out, the server's policy decides.
      maxItems: 1024
      items: {type: string}
    Env:
      type: array
      items: {type: string, pattern: "^[^=]+="}
    TemplateName: {type: string, pattern: "^[a-z0-9][a-z0-9._-]{0,62}$"}
    Install:
      type: array
      description: Commands for sh -e, which run in order in /workspace with the public network open; in a VM, as root.
      maxItems: 256
      items: {type: string}
    Recipe:
      type: object
      description: Limits and allow are the defaults of its sandboxes, and env is also for the build. Each adds to the base's.
      properties:
        base: {type: string, description: "Another of the token's templates, or default for the plain machine."}
        install: {$ref: "#/components/schemas/Install"}
        env: {$ref: "#/components/schemas/Env"}
        limits: {$ref: "#/components/schemas/Limits"}
        allow: {$ref: "#/components/schemas/Allow"}
    Template:
      type: object
      required: [name, base, state, bytes, changed]
      properties:
        name: {$ref: "#/components/schemas/TemplateName"}
        base: {$ref: "#/components/schemas/TemplateName"}
        install: {$ref: "#/components/schemas/Install"}
        env: {$ref: "#/components/schemas/Env"}
        limits: {$ref: "#/components/schemas/Limits"}
        allow: {$ref: "#/components/schemas/Allow"}
        state: {type: string, enum: [building, ready, failed]}
        reason: {type: string, description: Why it failed.}
        bytes: {type: integer, description: "What its disk takes on the server, with the base's."}
        changed: {type: string, format: date-time, description: When its state last changed.}
    CreateSandbox:
      type: object
      properties:
        template: {$ref: "#/components/schemas/TemplateName"}
        name: {$ref: "#/components/schemas/Name"}
        mode: {$ref: "#/components/schemas/Mode"}
        limits: {$ref: "#/components/schemas/Limits"}
        allow: {$ref: "#/components/schemas/Allow"}
        env: {$ref: "#/components/schemas/Env"}
        ttlSeconds: {type: integer, minimum: 0, description: "An hour unless given, or the host's most if that is less."}
        workspace: {$ref: "#/components/schemas/LayerName"}
        linked:
          type: boolean
          description: Its only way out is the link, its workspace is mounted later, and its TTL runs only while nothing uses it.
        roots: {type: string, description: "More certificate authorities to trust, as PEM."}
        repository: {$ref: "#/components/schemas/CreateRepository"}
    ChangeSandbox:
      type: object
      properties:
        desiredState: {$ref: "#/components/schemas/DesiredState"}
        ttlSeconds: {type: integer, minimum: 0, description: From now.}
    Sandbox:
      type: object
      required: [id, mode, desiredState, state, provider, isolation, limits, created, changed, used]
      properties:
        id: {type: string}
        template: {$ref: "#/components/schemas/TemplateName"}
        name: {$ref: "#/components/schemas/Name"}
        mode: {$ref: "#/components/schemas/Mode"}
        desiredState: {$ref: "#/components/schemas/DesiredState"}
        state: {type: string, enum: [starting, running, stopping, stopped, failed, destroyed]}
        reason: {type: string, description: Why it is not running.}
        provider: {type: string}
        isolation: {$ref: "#/components/schemas/Isolation"}
        limits: {$ref: "#/components/schemas/Limits"}
        allow: {$ref: "#/components/schemas/Allow"}
        env: {$ref: "#/components/schemas/Env"}
        ttlSeconds: {type: integer}
        workspace: {$ref: "#/components/schemas/LayerName"}
        linked: {type: boolean}
        box: {$ref: "#/components/schemas/Box"}
        created: {type: string, format: date-time}
        changed: {type: string, format: date-time, description: When its state last changed.}
        used: {type: string, format: date-time, description: "When it last started, or had a command or a connection."}
        expires: {type: string, format: date-time}
    PushPolicy: {type: string, enum: [always, approved], description: "With approved, only a POST to pushes can push."}
    RepositoryToken: {type: string, writeOnly: true, description: "The server holds it in memory only, and never returns it."}
    CreateRepository:
      type: object
      description: What a box clones into /workspace. With neither token nor app, it must be public.
      required: [url]
      properties:
        url: {type: string, description: "An https URL, with no user or password."}
        branch: {type: string}
        token: {$ref: "#/components/schemas/RepositoryToken"}
        app: {type: boolean, description: "Have the server's GitHub App mint the credential, if the operator has granted that."}
        push: {$ref: "#/components/schemas/PushPolicy"}
    ChangeRepository:
      type: object
      properties:
        token: {$ref: "#/components/schemas/RepositoryToken"}
        push: {$ref: "#/components/schemas/PushPolicy"}
    Box:
      type: object
      required: [hostKey, hasMachine]
      properties:
        hostKey: {type: string, description: "The public key of its ssh server, as in known_hosts."}
        hasMachine: {type: boolean, description: "False before its first start, and once its idle machine has been removed."}
        repository:
          type: object
          required: [url, credential, push]
          properties:
            url: {type: string}
            branch: {type: string, description: The one that was cloned.}
            credential: {type: string, enum: [none, token, app]}
            needsToken: {type: boolean, description: The server has restarted since it was given the token.}
            push: {$ref: "#/components/schemas/PushPolicy"}
    Push:
      type: object
      required: [branch, commit]
      properties:
        branch: {type: string}
        commit: {type: string, pattern: "^([0-9a-f]{40}|[0-9a-f]{64})$"}
    Pushed:
      type: object
      required: [branch, commit, output]
      properties:
        branch: {type: string}
        commit: {type: string}
        output: {type: string, description: The end of what git said.}
    CreatePull:
      type: object
      required: [head, title]
      properties:
        head: {type: string}
        base: {type: string, description: The repository's default branch unless given.}
        title: {type: string, minLength: 1, maxLength: 256}
        body: {type: string, maxLength: 65536}
        draft: {type: boolean}
    Pull:
      type: object
      required: [number, url]
      properties:
        number: {type: integer}
        url: {type: string}
    Mount:
      type: object
      properties:
        tool: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$", description: A folder under /tools; none for the workspace.}
        layer: {$ref: "#/components/schemas/LayerName"}
    Size:
      type: object
      properties:
        rows: {type: integer, minimum: 0, maximum: 65535}
        columns: {type: integer, minimum: 0, maximum: 65535}
    Command:
      type: object
      required: [argv]
      properties:
        argv: {type: array, minItems: 1, items: {type: string}, description: It is given to no shell.}
        dir: {type: string, description: "Absolute, or relative to /workspace."}
        env: {$ref: "#/components/schemas/Env"}
        tools: {type: array, items: {type: string}, description: Mounted tools whose bin folders lead PATH.}
        terminal: {$ref: "#/components/schemas/Size"}
        timeoutMs: {type: integer, minimum: 0}
        stdin: {type: string, description: "The start of its input, and in a POST all of it."}
    RunStatus: {type: string, enum: [ran, timed-out, cancelled, not-run]}
    Hosts:
      type: array
      description: What the sandbox asked the server's proxy for meanwhile.
      items:
        type: object
        required: [host, port, verdict]
        properties:
          host: {type: string}
          port: {type: integer}
          verdict: {type: string, enum: [allowed, would-block, blocked]}
    Run:
      type: object
      required: [status, exitCode, durationMs, hosts]
      properties:
        status: {$ref: "#/components/schemas/RunStatus"}
        exitCode: {type: integer, description: -1 unless it ran.}
        reason: {type: string}
        durationMs: {type: integer}
        hosts: {$ref: "#/components/schemas/Hosts"}
        hostsCut: {type: boolean}
    Result:
      type: object
      description: A run, with the last 1 MiB of each stream. What is not UTF-8 becomes U+FFFD.
      required: [status, exitCode, durationMs, hosts, stdout, stderr, truncated]
      properties:
        status: {$ref: "#/components/schemas/RunStatus"}
        exitCode: {type: integer, description: -1 unless it ran.}
        reason: {type: string}
        durationMs: {type: integer}
        hosts: {$ref: "#/components/schemas/Hosts"}
        hostsCut: {type: boolean}
        stdout: {type: string}
        stderr: {type: string}
        truncated: {type: boolean}
    Message:
      type: object
      required: [type]
      properties:
        type: {type: string, enum: [command, eof, resize, end, error, ready, limited]}
        command: {$ref: "#/components/schemas/Command"}
        size: {$ref: "#/components/schemas/Size"}
        run: {$ref: "#/components/schemas/Run"}
        problem: {$ref: "#/components/schemas/Problem"}
        path: {type: array, items: {type: string}, description: "With ready: the sandbox's folders of programs."}
        reason: {type: string, description: "With limited: which limit was enforced."}
