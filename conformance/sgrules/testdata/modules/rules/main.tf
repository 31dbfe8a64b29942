terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

variable "protocol" {}
variable "group" {}

resource "aws_security_group_rule" "nodeports" {
  type              = "ingress"
  security_group_id = var.group
  protocol          = var.protocol
  from_port         = 30000
  to_port           = 32767
  cidr_blocks       = ["203.0.113.0/24"]
}
