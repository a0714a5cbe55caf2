/** The variables of nginx that `auth-url`, `auth-signin` and `auth-request-redirect` may have. */
export const AUTH_VARIABLES =
  'scheme pass_access_scheme host http_host best_http_host request_uri escaped_request_uri uri args is_args request_method remote_addr'.split(
    ' ',
  );

/**
 * Asks an authentication service as nginx does, which Envoy's ext_authz cannot: at a fixed URL, with a fixed method,
 * and with a redirect on 401. The script never changes; each route gives it its settings as data.
 */
export const AUTH_REQUEST_SCRIPT = `local STATE = "glassmesh.ingress.auth_request"
local NOT_PASSED = { ["content-length"] = true, connection = true, upgrade = true, expect = true }

local function listOf(value)
  return type(value) == "table" and value or { value }
end

local function variablesOf(headers)
  local uri, authority, scheme = headers:get(":path") or "/", headers:get(":authority"), headers:get("x-forwarded-proto")
  local path, mark, args = uri:match("^([^?]*)(%??)(.*)$")
  return {
    scheme = scheme, pass_access_scheme = scheme,
    host = (authority:lower():gsub(":%d+$", "")), http_host = authority, best_http_host = authority,
    request_uri = uri, uri = path, is_args = mark, args = args,
    escaped_request_uri = (uri:gsub("[^%w._~-]", function(c) return string.format("%%%02X", c:byte()) end)),
    request_method = headers:get(":method"), remote_addr = headers:get("x-envoy-external-address") or "",
  }
end

local function decide(handle)
  local check, headers = handle:filterContext():get("check"), handle:headers()
  local variables = variablesOf(headers)
  local function expand(text) return (text:gsub("%$([%w_]+)", variables)) end

  local question = {}
  for name, value in pairs(headers) do
    if not (NOT_PASSED[name] or name:find("^:") or name:find("^ssl%-client%-")) then
      question[name] = question[name] or {}
      table.insert(question[name], value)
    end
  end
  for name, value in pairs(check.headers) do question[name] = expand(value) end
  question[":method"], question[":path"], question[":authority"] = check.method, expand(check.path), expand(check.host)
  local options = { timeout_ms = 60000, send_xff = false, return_duplicate_headers = true }
  local answer = handle:httpCall(check.cluster, question, nil, options)

  local status, cookies = answer[":status"], answer["set-cookie"]
  if status == "401" and check.signin then
    return { [":status"] = "302", location = expand(check.signin), ["set-cookie"] = cookies }
  elseif status == "401" or status == "403" then
    return { [":status"] = status, ["www-authenticate"] = answer["www-authenticate"] }
  elseif not status:find("^2") then
    return { [":status"] = "500" }
  end
  headers = handle:headers()
  for _, name in ipairs(check.copied or {}) do
    headers:remove(name)
    for _, value in ipairs(listOf(answer[name])) do headers:add(name, value) end
  end
  if cookies then
    handle:streamInfo():dynamicMetadata():set(STATE, "cookies", { values = listOf(cookies), always = check.alwaysSetCookie })
  end
end

function envoy_on_request(handle)
  -- Envoy lets a request through when a script fails.
  local ran, refusal = pcall(decide, handle)
  if not ran then refusal = { [":status"] = "500" } end
  if refusal then handle:respond(refusal, "") end
end

function envoy_on_response(handle)
  local cookies = (handle:streamInfo():dynamicMetadata():get(STATE) or {}).cookies
  if cookies and (cookies.always or handle:headers():get(":status"):find("^[23]")) then
    for _, value in ipairs(cookies.values) do handle:headers():add("set-cookie", value) end
  end
end
`;
