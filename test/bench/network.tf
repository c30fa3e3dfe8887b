# Slipway's default network for OpenTofu, arranged for as few writes and waits as azurerm allows.
# test/support/opentofu.ts points the provider at the simulator, through its environment.

terraform {
  required_providers {
    azurerm = { source = "registry.terraform.io/hashicorp/azurerm", version = "~> 4.74" }
  }
}

provider "azurerm" {
  features {}
}

locals {
  api_port = 6443

  # `open` gives each inbound rule's port by its priority.
  roles = {
    controlplane = { cidr = "10.0.0.0/16", open = { 2200 = 22, 2201 = local.api_port } }
    node         = { cidr = "10.1.0.0/16", open = {} }
  }

  home = azurerm_resource_group.this
}

resource "azurerm_resource_group" "this" {
  location = "westeurope"
  name     = "peer"
}

resource "azurerm_public_ip" "of" {
  for_each = toset(["apiserver", "egress"])

  location            = local.home.location
  resource_group_name = local.home.name
  name                = "pip-peer-${each.key}"
  allocation_method   = "Static"
}

# The network

resource "azurerm_network_security_group" "of" {
  for_each = local.roles

  location            = local.home.location
  resource_group_name = local.home.name
  name                = "peer-${each.key}-nsg"

  dynamic "security_rule" {
    for_each = each.value.open
    iterator = port

    content {
      name                       = "allow-${port.value}"
      access                     = "Allow"
      direction                  = "Inbound"
      priority                   = port.key
      protocol                   = "Tcp"
      destination_port_range     = port.value
      destination_address_prefix = "*"
      source_port_range          = "*"
      source_address_prefix      = "*"
    }
  }
}

resource "azurerm_route_table" "this" {
  location            = local.home.location
  resource_group_name = local.home.name
  name                = "peer-node-routetable"
}

resource "azurerm_virtual_network" "this" {
  location            = local.home.location
  resource_group_name = local.home.name
  name                = "peer-vnet"
  address_space       = ["10.0.0.0/8"]

  # As resources of their own, these and their links would take six more writes.
  dynamic "subnet" {
    for_each = local.roles
    iterator = role

    content {
      name             = "peer-${role.key}-subnet"
      address_prefixes = [role.value.cidr]
      route_table_id   = azurerm_route_table.this.id
      security_group   = azurerm_network_security_group.of[role.key].id
    }
  }
}

# The nodes' way out

resource "azurerm_nat_gateway" "egress" {
  location            = local.home.location
  resource_group_name = local.home.name
  name                = "peer-node-natgw"
}

resource "azurerm_nat_gateway_public_ip_association" "egress" {
  public_ip_address_id = azurerm_public_ip.of["egress"].id
  nat_gateway_id       = azurerm_nat_gateway.egress.id
}

resource "azurerm_subnet_nat_gateway_association" "egress" {
  nat_gateway_id = azurerm_nat_gateway.egress.id
  subnet_id      = join("/", [azurerm_virtual_network.this.id, "subnets", "peer-node-subnet"])
}

# The way in to the API server

resource "azurerm_lb" "apiserver" {
  location            = local.home.location
  resource_group_name = local.home.name
  name                = "peer-public-lb"

  frontend_ip_configuration {
    public_ip_address_id = azurerm_public_ip.of["apiserver"].id
    name                 = "front"
  }
}

resource "azurerm_lb_probe" "apiserver" {
  loadbalancer_id = azurerm_lb.apiserver.id
  name            = "ready"
  port            = local.api_port
  protocol        = "Https"
  request_path    = "/readyz"

  # While a balancer has no pool, its replies have no Retry-After, and the provider waits 10 s.
  depends_on = [azurerm_lb_backend_address_pool.apiserver]
}

resource "azurerm_lb_backend_address_pool" "apiserver" {
  loadbalancer_id = azurerm_lb.apiserver.id
  name            = "machines"
}

resource "azurerm_lb_outbound_rule" "apiserver" {
  loadbalancer_id         = azurerm_lb.apiserver.id
  name                    = "out"
  protocol                = "All"
  backend_address_pool_id = azurerm_lb_backend_address_pool.apiserver.id

  frontend_ip_configuration {
    name = "front"
  }
}

resource "azurerm_lb_rule" "apiserver" {
  loadbalancer_id                = azurerm_lb.apiserver.id
  name                           = "in"
  protocol                       = "Tcp"
  frontend_ip_configuration_name = "front"
  frontend_port                  = local.api_port
  backend_address_pool_ids       = [azurerm_lb_backend_address_pool.apiserver.id]
  backend_port                   = local.api_port
  probe_id                       = azurerm_lb_probe.apiserver.id
  disable_outbound_snat          = true
}
