terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

variable "admins" {}

module "worker" {
  source = "./group"
}

resource "aws_security_group" "control" {
  name = "control"
  ingress {
    protocol        = "tcp"
    from_port       = 6443
    to_port         = 6443
    cidr_blocks     = var.admins
    security_groups = [module.worker.id]
  }
}

resource "aws_vpc_security_group_egress_rule" "out" {
  security_group_id = module.worker.id
  ip_protocol       = "-1"
  cidr_ipv4         = "0.0.0.0/0"
}

output "control_id" {
  value = aws_security_group.control.id
}

output "worker_id" {
  value = module.worker.id
}
